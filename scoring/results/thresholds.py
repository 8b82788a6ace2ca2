"""A submission's precision-recall curve."""

from dataclasses import astuple

import msgspec
import numpy as np
from django.core.cache import cache

from annotator.errors import Conflict
from scoring import curves
from scoring.layouts import FINISHED
from scoring.options import Options
from scoring.results.counts import Counted
from scoring.results.scored import score_stored

MOST_POINTS = 1000


class Threshold(msgspec.Struct):
    """The pooled scores of the blocks with at least this confidence."""

    threshold: float
    recall: float
    precision: float
    f: float


class Thresholds(msgspec.Struct):
    """`points` is an even sample of a long curve. `average_precision` and `best` rest on all of it."""

    protocol: str
    images: int
    average_precision: float
    best: Threshold
    points: list[Threshold]


def thresholds_of(counted: Counted, options: Options) -> Thresholds:
    """It takes a pass over every block, so it is kept for as long as what it rests on stays the same."""
    submission, protocol = counted.submission, counted.scope.protocol
    if not submission.has_scores:
        raise Conflict("A curve needs a confidence for every block. Upload the detections with their scores.")
    if not protocol.has_curve:
        raise Conflict(
            f"{protocol.title} has no curve, because its blocks share credit. Choose another protocol."
        )
    key = ":".join(map(str, ["curve", submission.pk, submission.digest, counted.digest, *astuple(options)]))
    found: Thresholds | None = cache.get_or_set(key, lambda: _compute(counted, options), timeout=None)
    if found is None:
        raise Conflict(
            f"No finished image has texts and blocks under {protocol.name}, so there is no curve yet."
        )
    return found


def _compute(counted: Counted, options: Options) -> Thresholds | None:
    finished = counted.scope.ids[counted.counts[:, FINISHED] > 0]
    parts = score_stored(
        counted.scope.dataset, counted.scope.protocol, [counted.submission], sorted(finished.tolist())
    )
    curve = curves.curve(((scored.inputs.blocks, scored.outcome) for scored in parts), options)
    if curve is None:
        return None
    table = np.column_stack([curve.thresholds, curve.recall, curve.precision, curve.f])
    sample = np.union1d(np.linspace(0, len(table) - 1, MOST_POINTS - 1).round().astype(int), curve.best)
    return Thresholds(
        protocol=options.protocol,
        images=len(finished),
        average_precision=curve.average_precision,
        best=Threshold(*table[curve.best].tolist()),
        points=[Threshold(*row) for row in table[sample].tolist()],
    )
