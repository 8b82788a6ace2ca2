"""The columns in which protocols count.

Counts are whole numbers with a row for each image. An unfinished image is a row of zeros, so the counts of
any set of images are the sum of their rows.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

Counts: TypeAlias = NDArray[Any]  # Columns on the last axis.

FINISHED = 0  # The first column of every layout.
WHOLE = 5  # The ICDAR protocols give credit in fifths.


class Terms(NamedTuple):
    """The numerators and denominators of recall, precision and the misdetection rate."""

    recalled: Counts
    truth: Counts
    precise: Counts
    detected: Counts
    cut_off: Counts
    judged_true: Counts


@dataclass(frozen=True)
class Layout:
    columns: tuple[str, ...]
    read_terms: Callable[[Counts, str], Terms]
    name_counts: Callable[[list[int], str], dict[str, float]]
    whole: int = 1  # What one text or one block comes to in the terms.

    def terms(self, counts: Counts, counting: str = "once") -> Terms:
        return self.read_terms(np.moveaxis(counts, -1, 0), counting)

    def counts(self, row: Counts, counting: str = "once") -> dict[str, float]:
        """One row, or a sum of rows, as a result shows it."""
        return self.name_counts(row.tolist(), counting)


def _block_terms(columns: Counts, counting: str) -> Terms:
    _, atb, tdb, fdb, mdb, _, once = columns
    found = once if counting == "once" else tdb
    return Terms(found, atb, found, tdb + fdb, mdb, tdb)


def _block_counts(row: list[int], counting: str) -> dict[str, float]:
    _, atb, tdb, fdb, mdb, ignored, once = row
    found = once if counting == "once" else tdb
    return {
        "atb": atb,
        "tdb": tdb,
        "fdb": fdb,
        "mdb": mdb,
        "ignored": ignored,
        "found": found,
        "surplus": tdb - once,
    }


def _icdar_terms(columns: Counts, counting: str) -> Terms:
    _, truth, detections, recall_fifths, precision_fifths, _ = columns
    none = np.zeros_like(truth)
    return Terms(recall_fifths, WHOLE * truth, precision_fifths, WHOLE * detections, none, none)


def _icdar_counts(row: list[int], counting: str) -> dict[str, float]:
    _, truth, detections, recall_fifths, precision_fifths, _ = row
    return {
        "truth": truth,
        "detections": detections,
        "recall_credit": _credit(recall_fifths),
        "precision_credit": _credit(precision_fifths),
    }


def _credit(fifths: int) -> float:
    return fifths / WHOLE if fifths % WHOLE else fifths // WHOLE


BLOCK = Layout(("finished", "atb", "tdb", "fdb", "mdb", "ignored", "found"), _block_terms, _block_counts)
ICDAR = Layout(
    ("finished", "truth", "detections", "recall_fifths", "precision_fifths", "ignored"),
    _icdar_terms,
    _icdar_counts,
    WHOLE,
)
