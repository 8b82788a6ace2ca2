"""The interface behind every format: documents go in, pages of polygons come out."""

from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal, NamedTuple

import numpy as np
from msgspec import Struct

from annotator import limits
from annotator.errors import Refusal
from annotator.formats.documents import Document
from annotator.formats.numbers import NumberLines
from annotator.formats.problems import Problems, some
from annotator.shapes import Bools, Floats, Ints, Point, Shape, Shapes

_PACKED_AT_ONCE = 1_000


class Page(Struct, gc=False):
    """Where one image's polygons were found."""

    file: str
    image: str | int | None = None  # The name or COCO id that the file gives, if it gives one.
    size: tuple[float, float] | None = None  # Likewise the width and height.
    whole_file: bool = True  # The file is about this image alone, and so is named after it.
    coco_id: int | None = None


class Listing(NamedTuple):
    """A page with its polygons, and the line or row of each in formats that have them."""

    page: Page
    shapes: list[Shape]
    lines: Sequence[int] = ()


@dataclass(frozen=True)
class Found:
    pages: list[Page]
    shapes: Shapes  # Its images are the pages.
    lines: Ints  # One for each polygon, or none at all.


@dataclass(frozen=True)
class Batch:
    """The files of one upload, which are all in one format."""

    documents: Sequence[Document]
    truth: bool = False
    level: str | None = None
    _remarks: dict[str, list[str]] = field(default_factory=dict)

    @cached_property
    def lines(self) -> NumberLines:
        return NumberLines.of(self.documents)

    @property
    def warnings(self) -> list[str]:
        return [remark.format(some(places, separator="; ")) for remark, places in self._remarks.items()]

    def warn(self, remark: str, *places: str) -> None:
        """Add to the places that a warning will list at its `{}`."""
        if places:
            self._remarks.setdefault(remark, []).extend(places)

    def warn_of_classes(self, classes: Collection[object]) -> None:
        """A general object detector may mark more than text."""
        if len(classes) > 1:
            self.warn(
                "Several classes were all read as text: {}. Remove any that is not.",
                *sorted(map(str, classes)),
            )

    def by_file(self, read: Callable[[Document, "Batch"], Iterable[Listing]]) -> Found:
        """Read the files one by one, and refuse with the problems of them all."""
        pages: list[Page] = []
        lines: list[int] = []
        # Packing as we go keeps few objects alive, which saves memory and most of the collector's work.
        packed: list[Shapes] = []
        waiting: list[list[Shape]] = []
        total = unpacked = 0
        problems = Problems()
        for document in self.documents:
            with problems.caught():
                for listing in read(document, self):
                    pages.append(listing.page)
                    lines.extend(listing.lines)
                    waiting.append(listing.shapes)
                    unpacked += len(listing.shapes)
                    if unpacked > _PACKED_AT_ONCE:
                        packed.append(Shapes.from_lists(waiting))
                        total, unpacked, waiting = total + unpacked, 0, []
                    if total + unpacked > limits.BLOCKS or len(pages) > limits.FILES:
                        raise Refusal(
                            f"The upload passes the limit of {limits.BLOCKS:,} polygons "
                            f"or {limits.FILES:,} images. Send less."
                        )
        problems.refuse()
        return Found(pages, _joined([*packed, Shapes.from_lists(waiting)]), np.array(lines, np.int64))

    def by_line(
        self,
        points: Floats,
        sizes: Ints | int,
        scores: Floats | float = np.nan,
        texts: list[str] | None = None,
        ignore: Bools | bool = False,
    ) -> Found:
        """One polygon for each of `lines`."""
        count = len(self.lines)
        shapes = Shapes(
            points=points.reshape(-1, 2),
            sizes=np.full(count, sizes),
            image=self.lines.file,
            scores=np.full(count, scores),
            texts=texts or [""] * count,
            ignore=np.full(count, ignore),
            images=len(self.documents),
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


def by_file(read: Callable[[Document, Batch], Iterable[Listing]]) -> Callable[[Batch], Found]:
    """A format's `read`, from a function that reads one file."""
    return lambda batch: batch.by_file(read)


def box(left: float, top: float, right: float, bottom: float) -> list[Point]:
    return [(left, top), (right, top), (right, bottom), (left, bottom)]


def boxes(sides: Floats) -> Floats:
    """The corners of each row of left, top, right and bottom."""
    return sides[:, [0, 1, 2, 1, 2, 3, 0, 3]]


def turned_boxes(rows: Floats) -> Floats:
    """The corners of each row of x, y, width, height and radians, clockwise about the centre."""
    x, y, width, height, angle = rows.T[:, :, None]
    across, down = width * [-0.5, 0.5, 0.5, -0.5], height * [-0.5, -0.5, 0.5, 0.5]
    cos, sin = np.cos(angle), np.sin(angle)
    corners = [x + width / 2 + across * cos - down * sin, y + height / 2 + across * sin + down * cos]
    return np.stack(corners, axis=2)


def paired(numbers: Sequence[float], place: str) -> list[Point]:
    """The points of a flat list of coordinates."""
    if len(numbers) % 2:
        raise Refusal(f"{place}: a polygon has {len(numbers)} numbers. Give an x and a y for each point.")
    return list(zip(numbers[::2], numbers[1::2], strict=True))


def marks_ignore(text: str) -> bool:
    """Whether a text is `###`, the competitions' mark for a region that does not count."""
    # Scorers of curved text put #### before every text, and so before this one.
    return text.strip(" \t\"',;") in ("###", "#######")


def labelled(points: list[Point], score: float | None, text: str | None, ignore: bool = False) -> Shape:
    """A shape whose text may be the ignore mark."""
    if text and marks_ignore(text):
        return Shape(points, score, "", True)
    return Shape(points, score, text or "", ignore)


def _joined(parts: list[Shapes]) -> Shapes:
    """The images of all the parts, one after another."""
    per_image = np.concatenate([part.per_image for part in parts])
    return Shapes(
        points=np.concatenate([part.points for part in parts]),
        sizes=np.concatenate([part.sizes for part in parts]),
        image=np.repeat(np.arange(len(per_image)), per_image),
        scores=np.concatenate([part.scores for part in parts]),
        texts=[text for part in parts for text in part.texts],
        ignore=np.concatenate([part.ignore for part in parts]),
        images=len(per_image),
    )
