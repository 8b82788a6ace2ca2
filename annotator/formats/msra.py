"""MSRA-TD500: a file per image, a line of `index difficult x y width height angle` for each rectangle."""

import numpy as np

from annotator.formats import numbers
from annotator.formats.base import Batch, Format, Found, turned_boxes
from annotator.shapes import Bools


def _fits(batch: Batch) -> bool:
    lines = batch.lines
    if all(name.lower().endswith(".gt") for name in lines.names):
        return not numbers.most((lines.counts != 7) & (lines.counts >= 4) & ~_well_formed(batch))
    if not numbers.most(lines.have(7)):
        return False
    # A YOLO triangle has seven numbers too, but none of the last six is above 1.
    return numbers.most(_well_formed(batch) & (lines.column(4) > 1))


def _well_formed(batch: Batch) -> Bools:
    lines = batch.lines
    well_formed: Bools = lines.have(7) & ~lines.worded & np.isin(lines.column(1), (0, 1))
    return well_formed & (np.abs(lines.column(6)) <= 6.3)


def _read(batch: Batch) -> Found:
    batch.lines.require(
        _well_formed(batch),
        "is not an MSRA-TD500 line. Write index, difficult (0 or 1), x, y, width, height and radians.",
    )
    columns = batch.lines.columns(8)
    return batch.by_line(turned_boxes(columns[:, 2:7]), 4, scores=columns[:, 7], ignore=columns[:, 1] == 1)


FORMAT = Format("MSRA-TD500", numbers.recognises, _read, _fits, frame="stored")
