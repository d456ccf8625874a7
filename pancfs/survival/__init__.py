"""Survival statistics in NumPy, each tested against R."""
