"""What protocols count, and the words in which that is shown."""

from scoring.layouts.base import FINISHED, Column, Counts, Layout, Terms
from scoring.layouts.blocks import BLOCK
from scoring.layouts.matching import MATCHING

__all__ = ["BLOCK", "FINISHED", "MATCHING", "Column", "Counts", "Layout", "Terms"]
