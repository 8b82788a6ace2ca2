"""YOLO: a class, then a box's centre and size or a polygon's points as fractions, then perhaps a score."""

from dataclasses import replace

import numpy as np

from annotator.formats import numbers
from annotator.formats.base import Batch, Format, Found, boxes
from annotator.formats.numbers import NumberLines
from annotator.shapes import Bools, ranges


def _fits(batch: Batch) -> bool:
    if not numbers.most(batch.lines.column(1) <= 2):  # Quickly rules out pixels.
        return False
    lines = _without_track_ids(batch.lines)
    spaced = np.array(["," not in head for head in lines.heads])
    return numbers.most(_well_formed(lines) & spaced) and bool((lines.values % 1).any())


def _without_track_ids(lines: NumberLines) -> NumberLines:
    """Tracking in a video ends each line with a whole number from 1 up."""
    ids = lines.column(lines.counts - 1)
    # A 1 on every line is a score, unless it follows a box and its score.
    are_ids = (ids >= 1).all() and not (ids % 1).any() and (ids.max() > 1 or (lines.counts == 7).all())
    if not are_ids or (lines.counts < 6).any():
        return lines
    return replace(
        lines, counts=lines.counts - 1, values=np.delete(lines.values, np.cumsum(lines.counts) - 1)
    )


def _well_formed(lines: NumberLines) -> Bools:
    # The corners of a turned box may stick out of the image.
    far = ~((lines.values >= -1) & (lines.values <= 2))
    far[lines.starts[lines.counts > 0]] = False
    owners = np.repeat(np.arange(len(lines)), lines.counts)
    near = np.bincount(owners[far], minlength=len(lines)) == 0
    well_formed: Bools = near & (lines.counts >= 5) & ~lines.worded & (lines.column(0) % 1 == 0)
    return well_formed


def _read(batch: Batch) -> Found:
    lines = _without_track_ids(batch.lines)
    lines.require(
        _well_formed(lines),
        "is not a YOLO line. Write a class, then fractions of the image's width and height.",
    )
    points = (lines.counts - 1) // 2
    is_box = points == 2
    sizes = np.where(is_box, 4, points)
    coordinates = lines.values.take(ranges(lines.starts + 1, 2 * sizes), mode="clip")
    centre, size = np.hsplit(lines.columns(5)[is_box, 1:], 2)
    coordinates[np.repeat(is_box, 2 * sizes)] = boxes(
        np.hstack([centre - size / 2, centre + size / 2])
    ).ravel()
    batch.warn_of_classes(np.unique(lines.column(0)).astype(np.int64).tolist())
    return batch.by_line(coordinates, sizes, scores=lines.column(1 + 2 * points))


FORMAT = Format("YOLO", numbers.recognises, _read, _fits, fractions=True)
