"""Differential expression and methylation, and enrichment, on plain frames."""
