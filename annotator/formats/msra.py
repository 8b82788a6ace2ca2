"""MSRA-TD500: a file per image, a line of `index difficult x y width height angle` for each rectangle."""

import numpy as np

from annotator.formats import numbers
from annotator.formats.base import Batch, Format, Found
from annotator.shapes import Bools


def _fits(batch: Batch) -> bool:
    lines = batch.lines
    if all(name.lower().endswith(".gt") for name in lines.names):
        return not numbers.most((lines.counts != 7) & (lines.counts >= 4))
    if not numbers.most(lines.counts == 7):
        return False
    # A YOLO triangle has seven numbers too, but none of the last six is above 1.
    return numbers.most(_well_formed(batch) & (lines.column(4) > 1))


def _well_formed(batch: Batch) -> Bools:
    lines = batch.lines
    well_formed: Bools = (lines.counts == 7) & ~lines.worded & np.isin(lines.column(1), (0, 1))
    return well_formed & (np.abs(lines.column(6)) <= 6.3)


def _read(batch: Batch) -> Found:
    batch.lines.require(
        _well_formed(batch),
        "is not an MSRA-TD500 line. Write index, difficult (0 or 1), x, y, width, height and radians.",
    )
    _, difficult, x, y, width, height, angle = batch.lines.columns(7).T[:, :, None]
    across, down = width * [-0.5, 0.5, 0.5, -0.5], height * [-0.5, -0.5, 0.5, 0.5]
    cos, sin = np.cos(angle), np.sin(angle)
    corners = [x + width / 2 + across * cos - down * sin, y + height / 2 + across * sin + down * cos]
    return batch.by_line(np.stack(corners, axis=2), 4, ignore=difficult[:, 0] == 1)


FORMAT = Format("MSRA-TD500", numbers.recognises, _read, _fits, frame="stored")
