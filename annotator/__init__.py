"""Datasets, what was detected in them, and what people made of it."""
