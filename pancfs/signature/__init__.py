"""The recipe that fits a signature, its builders, and the signature file."""
