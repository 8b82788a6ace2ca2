"""Challenges: datasets to which participants submit without seeing the truth."""
