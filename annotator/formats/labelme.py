"""LabelMe and X-AnyLabeling: a JSON of `shapes` for each image."""

import re
from collections.abc import Iterator

from msgspec import Struct

from annotator.formats.base import Batch, Format, Listing, Page, box, by_file, labelled, marks_ignore
from annotator.formats.documents import Document, json_with, parse_json
from annotator.shapes import Point

_NOT_REGIONS = {"circle", "line", "linestrip", "point", "points"}
_PICTURE = re.compile(rb'("imageData"\s*:\s*)"[^"]*"')


class _Shape(Struct, gc=False):
    points: list[Point]
    label: str | None = None
    description: str | None = None
    shape_type: str | None = None
    difficult: bool | None = None
    score: float | None = None


class _File(Struct, rename="camel"):
    shapes: list[_Shape]
    image_path: str | None = None
    image_width: float | None = None
    image_height: float | None = None


def without_picture(data: bytes) -> bytes:
    """LabelMe embeds the whole picture by default, which would soon use up the limit on text."""
    return _PICTURE.sub(rb"\1null", data, count=1)


def _listings(document: Document, batch: Batch) -> Iterator[Listing]:
    file = parse_json(document.text, _File, document.name)
    shapes = []
    for number, shape in enumerate(file.shapes, 1):
        if shape.shape_type in _NOT_REGIONS:
            place = f"{document.name}, shape {number} ({shape.shape_type})"
            batch.warn("Only polygons and rectangles are read, which leaves out {}.", place)
            continue
        points = shape.points
        if len(points) == 2 and shape.shape_type in ("rectangle", "mask"):
            (left, right), (top, bottom) = map(sorted, zip(*points, strict=True))
            points = box(left, top, right, bottom)
        ignore = bool(shape.difficult) or marks_ignore(shape.label or "")
        shapes.append(labelled(points, shape.score, shape.description or shape.label, ignore))
    yield Listing(
        Page(document.name, file.image_path, (file.image_width or 0, file.image_height or 0)), shapes
    )


FORMAT = Format("LabelMe", json_with(r'"shapes"\s*:'), by_file(_listings), frame="upright")
