"""Judge text detectors block by block, and rank them."""
