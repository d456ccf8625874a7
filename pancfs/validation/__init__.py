"""Held-out and external evaluation, nulls and comparisons."""
