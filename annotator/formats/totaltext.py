"""Total-Text as first published: `x: [[…]], y: [[…]], ornt: […], transcriptions: […]`, which may wrap."""

import re
from collections.abc import Iterator

from annotator import limits
from annotator.errors import Refusal
from annotator.formats.base import Batch, Format, Listing, Page, by_file, labelled
from annotator.formats.documents import Document
from annotator.formats.problems import Problems, too_many_points, too_many_polygons
from annotator.shapes import Shape

_START = re.compile(r"\s*x: *\[\[", re.I)
_BOUNDARY = re.compile(r"^(?=[ \t]*x: *\[)", re.I | re.M)
_RECORD = re.compile(
    r"\s*+x:\s*+\[\[([^\]]*+)\]\],?\s*+y:\s*+\[\[([^\]]*+)\]\],?\s*+"
    r"(?:ornt:\s*+\[[^\]]*+\],?\s*+)?transcriptions:\s*+\[(.*)\],?\s*+",
    re.I | re.S,
)
_STRING = re.compile(r"""\s*u?(['"])(.*)\1\s*""", re.S)


def _listings(document: Document, batch: Batch) -> Iterator[Listing]:
    problems = Problems()
    shapes, lines, line = [], [], 1
    records = _BOUNDARY.split(document.text, maxsplit=limits.BLOCKS_PER_IMAGE + 1)
    if len(records) > limits.BLOCKS_PER_IMAGE + 1:  # What comes before the first record is one more.
        raise too_many_polygons(document.name)
    for record in records:
        if record.strip():
            with problems.caught():
                shapes.append(_shape(record, f"{document.name}, line {line}"))
                lines.append(line)
        line += record.count("\n")
    problems.refuse()
    yield Listing(Page(document.name), shapes, lines)


def _shape(record: str, place: str) -> Shape:
    if not (fields := _RECORD.fullmatch(record)):
        raise Refusal(f"{place} is not a Total-Text record. Write x: [[…]], y: [[…]], transcriptions: […].")
    xs, ys = (field.replace(",", " ").split(maxsplit=limits.POINTS) for field in fields.group(1, 2))
    if len(xs) > limits.POINTS:
        raise too_many_points(place)
    try:
        points = list(zip(map(float, xs), map(float, ys), strict=True))
    except ValueError:
        raise Refusal(f"{place}: x and y do not pair up. Give the same count of numbers in each.") from None
    text = string[2] if (string := _STRING.fullmatch(fields[3])) else fields[3].strip()
    return labelled(points, None, "###" if text == "#" else text)


FORMAT = Format("Total-Text", lambda document: _START.match(document.text) is not None, by_file(_listings))
