"""Whole studies, the report on them and the check of an installation."""
