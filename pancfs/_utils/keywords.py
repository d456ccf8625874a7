"""The type of keyword arguments that are passed on, for the function that takes them to check."""

from typing import Any

Keywords = dict[str, Any]
