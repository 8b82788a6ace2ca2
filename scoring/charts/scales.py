"""Placing numbers and words on a chart."""

import math
from dataclasses import dataclass
from unicodedata import east_asian_width

import numpy as np

from scoring.exports.escaping import one_line
from scoring.ranking import Row

_LONGEST_NAME = 26


@dataclass(frozen=True)
class Scale:
    """From values between `low` and `high` to positions between `start` and `end`."""

    low: float
    high: float
    start: float
    end: float

    def __call__(self, value: float) -> float:
        return round(self.start + (value - self.low) / (self.high - self.low) * (self.end - self.start), 1)

    @property
    def ticks(self) -> list[tuple[float, str]]:
        span = self.high - self.low
        step = 0.1 if span < 0.65 else 0.2 * math.ceil(span / 1.6)
        values = np.arange(math.ceil(self.low / step - 1e-9), self.high / step + 1e-9) * step
        return [(self(value), f"{value:.1f}") for value in values.tolist()]


def ceiling(values: list[float]) -> float:
    """The top of an axis of ratios: 1, unless a literal recall is above it."""
    return max(1, math.ceil(5 * max(values, default=1)) / 5)


def label(row: Row) -> str:
    name = one_line(row.method)
    if len(name) > _LONGEST_NAME:
        # Names of one family tend to differ at the end.
        name = f"{name[: _LONGEST_NAME // 2]}…{name[1 - _LONGEST_NAME // 2 :]}"
    return name


def caveat(row: Row) -> str:
    return "(reported)" if row.reported else "" if row.complete else "(provisional)"


def text_width(text: str) -> float:
    """Roughly, at the charts' size of type. No font is at hand to measure with."""
    return sum(
        12.5 if east_asian_width(letter) in "WF" else 8.5 if letter.isupper() else 6.8 for letter in text
    )
