"""Judge text detectors block by block, and rank them."""

__version__ = "0.1.0"
