"""What protocols count, and the words in which that is shown."""

from scoring.layouts.base import FINISHED, Column, Counts, Layout, Terms
from scoring.layouts.blocks import BLOCK
from scoring.layouts.matching import MATCHING, PARTIAL_MATCHING

__all__ = ["BLOCK", "FINISHED", "MATCHING", "PARTIAL_MATCHING", "Column", "Counts", "Layout", "Terms"]
