"""Datasets, what was detected in them, and what people made of it."""

__version__ = "0.2.0"  # Of all three packages. It stands in the lowest, which the others may import.
