"""The four choices behind every score."""

import math
from argparse import ArgumentParser
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Self

from annotator.errors import Refusal
from scoring.layouts import Layout
from scoring.protocols import PROTOCOLS

COUNTINGS = {
    "once": "One text earns one credit, however many blocks lie on it.",
    "literal": "Every true block earns a credit, as in published tables. Recall can exceed 1.",
}
AVERAGES = {
    "pooled": "The counts of all images are added up, then divided.",
    "mean": "The mean of the images' own scores, over the images where each is defined.",
}
_CHOICES: dict[str, Mapping[str, object]] = {
    "protocol": PROTOCOLS,
    "counting": COUNTINGS,
    "average": AVERAGES,
}
_BAD_BETA = "beta must be a finite number above 0, such as 1 or 0.5."


@dataclass(frozen=True)
class Options:
    protocol: str = "iou"
    counting: str = "once"
    average: str = "pooled"
    beta: float = 1.0

    def __post_init__(self) -> None:
        problems = [
            f"{name} must be one of {', '.join(choices)}."
            for name, choices in _CHOICES.items()
            if getattr(self, name) not in choices
        ]
        if not 0 < self.beta < math.inf:
            problems.append(_BAD_BETA)
        if problems:
            raise Refusal(*problems)

    @classmethod
    def parse(cls, given: Mapping[str, Any], default_protocol: str = "iou") -> Self:
        """Read query parameters or command arguments, in which None and "" choose nothing."""
        chosen = {name: given[name] for name in (*_CHOICES, "beta") if given.get(name) not in (None, "")}
        try:
            chosen["beta"] = float(chosen.get("beta", cls.beta))
        except ValueError:
            raise Refusal(_BAD_BETA) from None
        return cls(**{"protocol": default_protocol, **chosen})

    @property
    def layout(self) -> Layout:
        return PROTOCOLS[self.protocol].layout


def add_arguments(parser: ArgumentParser) -> None:
    group = parser.add_argument_group("scoring")
    group.add_argument("--protocol", help=f"one of {', '.join(PROTOCOLS)}")
    group.add_argument(
        "--counting", help="once (default): a credit for each text; literal: for each true block"
    )
    group.add_argument(
        "--average", help="pooled (default): add up the images' counts; mean: average their scores"
    )
    group.add_argument("--beta", help="how many times as much recall weighs as precision in F (default 1)")
