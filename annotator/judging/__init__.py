"""Handing out work, recording answers and settling them."""
