"""How far a score, or a difference between two methods, can be trusted."""

from scoring.statistics.differences import ENOUGH_UNITS, Difference, Pair
from scoring.statistics.estimates import FEWEST_UNITS, MEASURES, Estimate, Interval, Units

__all__ = ["ENOUGH_UNITS", "FEWEST_UNITS", "MEASURES", "Difference", "Estimate", "Interval", "Pair", "Units"]
