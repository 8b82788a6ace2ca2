"""The interface behind every format: documents go in, pages of polygons come out."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal

import numpy as np
from msgspec import Struct

from annotator.errors import Refusal
from annotator.formats.documents import Document
from annotator.formats.numbers import NumberLines
from annotator.formats.problems import Problems
from annotator.shapes import Floats, Ints, Point, Shape, Shapes


class Page(Struct, gc=False):
    """Where one image's polygons were found."""

    file: str
    image: str | int | None = None  # The name or COCO id that the file gives, if it gives one.
    size: tuple[float, float] | None = None  # Likewise the width and height.
    whole_file: bool = True  # The file is about this image alone, and so is named after it.
    coco_id: int | None = None


@dataclass(frozen=True)
class Found:
    pages: list[Page]
    shapes: Shapes  # Its images are the pages.
    lines: Ints | None = None  # Each polygon's line or row, in formats that have them.
    warnings: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Batch:
    """The files of one upload, which are all in one format."""

    documents: Sequence[Document]
    truth: bool = False
    level: str | None = None

    @cached_property
    def lines(self) -> NumberLines:
        return NumberLines.of(self.documents)

    def read_each(self, read: Callable[[Document], Iterable[tuple[Page, list[Shape]]]]) -> Found:
        """Read the files one by one, and refuse with the problems of them all."""
        pages: list[tuple[Page, list[Shape]]] = []
        problems = Problems()
        for document in self.documents:
            with problems.caught():
                pages.extend(read(document))
        problems.refuse()
        return Found([page for page, _ in pages], Shapes.from_lists([shapes for _, shapes in pages]))

    def by_line(self, points: Floats, sizes: Ints | int, **given: object) -> Found:
        """One polygon for each of `lines`. `given` holds any of its scores, texts and ignore flags."""
        count = len(self.lines)
        fields = {
            "scores": np.full(count, np.nan),
            "texts": [""] * count,
            "ignore": np.zeros(count, np.bool_),
        }
        shapes = Shapes(
            points=points.reshape(-1, 2),
            sizes=np.full(count, sizes),
            image=self.lines.file,
            images=len(self.documents),
            **(fields | given),  # type: ignore[arg-type]
        )
        return Found([Page(document.name) for document in self.documents], shapes, self.lines.number)


@dataclass(frozen=True)
class Format:
    title: str
    recognises: Callable[[Document], bool]
    read: Callable[[Batch], Found]
    # Formats that look alike file by file share `recognises`, and are told apart over the whole upload.
    fits: Callable[[Batch], bool] = lambda batch: True
    frame: Literal["stored", "upright"] | None = None  # Where the format's writers all use the same.
    fractions: bool = False  # Coordinates are shares of the image's width and height.
    unit: str = "line"


def box(left: float, top: float, right: float, bottom: float) -> list[Point]:
    return [(left, top), (right, top), (right, bottom), (left, bottom)]


def boxes(sides: Floats) -> Floats:
    """The corners of each row of left, top, right and bottom."""
    return sides[:, [0, 1, 2, 1, 2, 3, 0, 3]]


def paired(numbers: Sequence[float], place: str) -> list[Point]:
    """The points of a flat list of coordinates."""
    if len(numbers) % 2:
        raise Refusal(f"{place}: a polygon has {len(numbers)} numbers. Give an x and a y for each point.")
    return list(zip(numbers[::2], numbers[1::2], strict=True))


def marks_ignore(text: str) -> bool:
    """Whether a text is `###`, the competitions' mark for a region that does not count."""
    return text.strip(" \t\"',;") == "###"


def labelled(points: list[Point], score: float | None, text: str | None, ignore: bool = False) -> Shape:
    """A shape whose text may be the ignore mark."""
    if text and marks_ignore(text):
        return Shape(points, score, "", True)
    return Shape(points, score, text or "", ignore)


def several_classes(count: int) -> list[str]:
    """The warning for files of a general object detector, which may mark more than text."""
    warning = f"The files have {count:,} classes, and all were read as text. Remove any class that is not."
    return [warning] if count > 1 else []
