"""Blockmark JSON: `{"method": …, "images": {name: [{"points": [[x, y], …], "score": …}, …]}}`."""

from collections.abc import Iterator

from msgspec import Raw, Struct

from annotator import limits
from annotator.formats.base import Batch, Format, Listing, Page, by_file, marks_ignore
from annotator.formats.documents import Document, json_with, parse_json
from annotator.formats.problems import Problems, too_many_points, too_many_polygons
from annotator.shapes import Shape


class _Submission(Struct):
    images: dict[str, Raw]  # Decoded one by one, so that an error can name its image.


class _Unread(Struct, gc=False):
    points: Raw


def _listings(document: Document, batch: Batch) -> Iterator[Listing]:
    problems = Problems()
    for name, blocks in parse_json(document.text, _Submission, document.name).images.items():
        with problems.caught():
            place = f"{document.name}, image {name}"
            if len(blocks) > limits.MB:
                _check_size(blocks, place)
            shapes = parse_json(blocks, list[Shape], place)
            for shape in shapes:
                if shape.text and marks_ignore(shape.text):
                    shape.text, shape.ignore = "", True
            yield Listing(Page(document.name, name, whole_file=False), shapes)
    problems.refuse()


def _check_size(blocks: Raw, place: str) -> None:
    """Apply the limits before the points become objects, which take twenty times the room of their text."""
    polygons = parse_json(blocks, list[_Unread], place)
    if len(polygons) > limits.BLOCKS_PER_IMAGE:
        raise too_many_polygons(place)
    for number, polygon in enumerate(polygons, 1):
        if bytes(polygon.points).count(b",") >= 2 * limits.POINTS:
            raise too_many_points(f"{place}, polygon {number}")


FORMAT = Format("Blockmark JSON", json_with(r'"images"\s*:\s*\{'), by_file(_listings), frame="upright")
