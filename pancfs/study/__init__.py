"""Whole studies, their folder of results, and the check of an installation."""
