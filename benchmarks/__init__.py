"""Measurements of the running product. `python -m benchmarks` takes them."""
