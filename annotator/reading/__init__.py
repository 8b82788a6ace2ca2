"""Reading what people bring: files in, checked shapes and counts on a dataset's images out."""

from annotator.formats.cells import Row
from annotator.formats.problems import ChoiceNeeded, Problems
from annotator.formats.tables import Sheet
from annotator.reading.frames import FrameNeeded
from annotator.reading.images import ImageIndex, ImageInfo
from annotator.reading.options import CHOICES, HELP, ReadingOptions, add_arguments
from annotator.reading.polygons import Reading, read_json, read_shapes
from annotator.reading.sheets import GivenCounts, match_counts, read_counts, read_sheet
from annotator.reading.sources import Entry, entries_at, entries_in

__all__ = [
    "CHOICES",
    "HELP",
    "ChoiceNeeded",
    "Entry",
    "FrameNeeded",
    "GivenCounts",
    "ImageIndex",
    "ImageInfo",
    "Problems",
    "Reading",
    "ReadingOptions",
    "Row",
    "Sheet",
    "add_arguments",
    "entries_at",
    "entries_in",
    "match_counts",
    "read_counts",
    "read_json",
    "read_shapes",
    "read_sheet",
]
