"""A made-up dataset to look around in: pictures of signs, their outlines, three methods and most verdicts."""

from blockmark.demo.study import SLUG, create_demo

__all__ = ["SLUG", "create_demo"]
