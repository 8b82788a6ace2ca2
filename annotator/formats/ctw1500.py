"""CTW1500 as first published: a box, then 14 points as offsets from its top left corner."""

import numpy as np

from annotator.formats import numbers
from annotator.formats.base import Batch, Format, Found

_SLACK = 3  # Pixels by which the offsets may miss the box.


def _fits(batch: Batch) -> bool:
    """A polygon of 16 points has 32 numbers too, but its last 14 points do not span a box from zero."""
    if not numbers.most(batch.lines.have(32)):
        return False
    points = batch.lines.columns(32).reshape(-1, 16, 2)
    size, offsets = points[:, 1] - points[:, 0], points[:, 2:]
    miss = np.maximum(np.abs(offsets.min(axis=1)), np.abs(offsets.max(axis=1) - size))
    return bool(np.mean((miss <= _SLACK + 0.1 * size).all(axis=1)) > 0.5)


def _read(batch: Batch) -> Found:
    lines = batch.lines
    lines.require(
        lines.have(32) & ~lines.worded, "is not a CTW1500 line. Write a box and 14 offsets: 32 numbers."
    )
    points = lines.columns(32).reshape(-1, 16, 2)
    return batch.by_line(points[:, 2:] + points[:, :1], 14, scores=lines.column(32))


FORMAT = Format("CTW1500 offsets", numbers.recognises, _read, _fits)
