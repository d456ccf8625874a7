"""The typed results, and how they are kept in an AnnData."""
