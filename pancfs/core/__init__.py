"""What every layer shares: cohorts, outcomes, units, seeds, errors."""
