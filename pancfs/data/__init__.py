"""What is analysed: the design, cohorts, outcomes, units, gene and sample names, and folds."""
