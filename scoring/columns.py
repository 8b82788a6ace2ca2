"""The columns of a table of scores, in the words that pages, charts and exported tables share."""

from collections.abc import Iterable

from scoring.layouts import Column
from scoring.metrics import LOWER_IS_BETTER
from scoring.options import Options
from scoring.ranking import Row

UNDEFINED = "–"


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
    return [
        Column("recall", "Recall", "The share of the texts that was found. Also called the detection rate."),
        Column("precision", "Precision", "The share of the blocks that earned credit."),
        f,
        *options.layout.measures,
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
    counting = [f"counting {options.counting}"] if options.layout.has_counting else []
    return ", ".join([f"protocol {options.protocol}", *counting, f"average {options.average}"])
