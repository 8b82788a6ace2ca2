"""A submission's precision-recall curve."""

import msgspec
import numpy as np

from annotator.errors import Conflict
from scoring import curves
from scoring.options import Options
from scoring.results.caching import until_recounted
from scoring.results.counted import Counted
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
    """Or a `Conflict` that says why there is no curve."""
    protocol = counted.scope.protocol
    if not counted.submission.has_scores:
        raise Conflict("A curve needs a confidence for every block. Upload the detections with their scores.")
    if protocol.layout.credits:
        raise Conflict(
            f"{protocol.title} has no curve, because its blocks earn partial credit. Choose another protocol."
        )
    if (found := _thresholds(counted, options)) is None:
        raise Conflict(
            f"No finished image has texts and blocks under {protocol.name}, so there is no curve yet."
        )
    return found


@until_recounted
def _thresholds(counted: Counted, options: Options) -> Thresholds | None:
    parts = score_stored(
        counted.scope.dataset, counted.scope.protocol, [counted.submission], counted.scored_ids
    )
    curve = curves.curve(((scored.inputs.blocks, scored.outcome) for scored in parts), options)
    if curve is None:
        return None

    def point(place: int) -> Threshold:
        return Threshold(
            *(float(each[place]) for each in (curve.thresholds, curve.recall, curve.precision, curve.f))
        )

    shown = np.union1d(np.linspace(0, len(curve.f) - 1, MOST_POINTS - 1).round().astype(int), curve.best)
    return Thresholds(
        protocol=options.protocol,
        images=int(counted.scored.sum()),
        average_precision=curve.average_precision,
        best=point(curve.best),
        points=list(map(point, shown.tolist())),
    )
