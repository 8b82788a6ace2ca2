"""Datasets, their settings and their members."""
