"""The columns of a table of scores, in the words that pages, charts and exported tables share."""

from collections.abc import Iterable
from typing import NamedTuple

from scoring.layouts import BLOCK
from scoring.metrics import LOWER_IS_BETTER
from scoring.options import Options
from scoring.ranking import Row

UNDEFINED = "–"
_EVIDENCE = {
    "recall": "missed",
    "precision": "false",
    "f": "true",
    "mdr": "cut-off",
    "false_positive_rate": "false",
}


class Column(NamedTuple):
    key: str
    heading: str
    meaning: str

    @property
    def evidence(self) -> str:
        """The gallery that explains a ratio."""
        return _EVIDENCE[self.key]


def measures(options: Options) -> list[Column]:
    """The ratios, each by its name in a result."""
    f = Column("f", "F", "The harmonic mean of recall and precision.")
    if options.beta != 1:
        weight = f"{options.beta:g}"
        f = Column(
            "f",
            f"F{weight}",
            f"Their harmonic mean, with recall weighing {weight} times as much as precision.",
        )
    shared = [
        Column("recall", "Recall", "The share of the texts that was found. Also called the detection rate."),
        Column("precision", "Precision", "The share of the blocks that earned credit."),
        f,
    ]
    if options.layout is not BLOCK:
        return shared
    return [
        *shared,
        Column(
            "mdr", "MDR", "Misdetection rate: the share of true blocks that miss characters. Lower is better."
        ),
        Column("false_positive_rate", "FPR", "False positive rate: 1 − precision. Lower is better."),
    ]


def amounts(options: Options) -> list[Column]:
    """The counts, each by the name of the gallery that shows it."""
    missed = Column("missed", "Missed", "Texts that no block was credited with.")
    if options.layout is not BLOCK:
        return [
            Column("texts", "Texts", "Outlines that count."),
            Column("true", "Matched", "Blocks that fit an outline well enough."),
            Column("false", "Unmatched", "Blocks on no text, or too loose or too tight a fit."),
            missed,
        ]
    return [
        Column("texts", "ATB", "Actual text blocks: the texts that there are to find."),
        Column("true", "TDB", "Truly detected blocks: they hold text, in part or whole."),
        Column("false", "FDB", "Falsely detected blocks: they hold no text."),
        Column("cut-off", "MDB", "Blocks with missing data: TDBs that cut off some characters."),
        Column("surplus", "Surplus", "TDBs on a text that was already found."),
        missed,
    ]


def decimal(value: float | None) -> str:
    return UNDEFINED if value is None else f"{value:.3f}"


def best_values(rows: Iterable[Row], keys: Iterable[str]) -> dict[str, str]:
    """Among the ranked rows, as they are shown: values that look equal are all marked."""
    ranked, best = [row for row in rows if row.rank], {}
    for key in keys:
        if values := [value for row in ranked if (value := getattr(row, key)) is not None]:
            best[key] = decimal(min(values) if key in LOWER_IS_BETTER else max(values))
    return best


def status(row: Row) -> str:
    """Why a row has no rank."""
    if row.reported:
        return "reported"
    return "" if row.complete else f"provisional, {row.finished:,} of {row.images:,} images"


def conditions(options: Options) -> str:
    """How the scores were made, for a caption."""
    counting = [f"counting {options.counting}"] if options.layout is BLOCK else []
    return ", ".join([f"protocol {options.protocol}", *counting, f"average {options.average}"])
