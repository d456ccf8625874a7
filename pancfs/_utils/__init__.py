"""Plumbing that every layer shares: errors, files, seeds, progress and workers."""
