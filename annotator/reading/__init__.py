"""Reading what people bring: files in, checked shapes and counts on a dataset's images out."""

from annotator.formats.parsing.cells import SheetRow
from annotator.formats.parsing.json import parse_json
from annotator.formats.parsing.tables import Sheet
from annotator.formats.problems import ChoiceNeeded, Problems
from annotator.reading.clips import with_clips
from annotator.reading.frames import FrameNeeded
from annotator.reading.images import ImageIndex, ImageInfo
from annotator.reading.options import CHOICES, HELP, ReadingOptions, add_arguments
from annotator.reading.polygons import Reading, read_json, read_shapes
from annotator.reading.sheets import GivenCounts, match_counts, read_counts, read_sheet
from annotator.reading.sources import UNREAD_PICTURE, UNREAD_PICTURES, Entry, entries_at, entries_in

__all__ = [
    "CHOICES",
    "HELP",
    "UNREAD_PICTURE",
    "UNREAD_PICTURES",
    "ChoiceNeeded",
    "Entry",
    "FrameNeeded",
    "GivenCounts",
    "ImageIndex",
    "ImageInfo",
    "Problems",
    "Reading",
    "ReadingOptions",
    "Sheet",
    "SheetRow",
    "add_arguments",
    "entries_at",
    "entries_in",
    "match_counts",
    "parse_json",
    "read_counts",
    "read_json",
    "read_shapes",
    "read_sheet",
    "with_clips",
]
