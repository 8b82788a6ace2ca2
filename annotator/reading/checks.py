"""What is refused, and what is only worth a warning, in polygons of any format."""

from collections.abc import Callable, Sequence

import numpy as np

from annotator import geometry, limits
from annotator.errors import Refusal
from annotator.formats.base import Page
from annotator.formats.problems import (
    Problems,
    counted,
    some,
    some_places,
    too_many_points,
    too_many_polygons,
)
from annotator.reading import frames, matching
from annotator.reading.images import ImageInfo
from annotator.shapes import Bools, Ints, Shapes

Place = Callable[[int], str]


def check_polygons(shapes: Shapes, place: Place, page: Place) -> None:
    """Refuse what no geometry can be done on, and what is past a limit."""
    problems = Problems()
    problems.add_where(
        shapes.per_image > limits.BLOCKS_PER_IMAGE, lambda image: str(too_many_polygons(page(image)))
    )
    problems.add_where(
        shapes.sizes < 3,
        lambda at: f"{place(at)} has {counted(shapes.sizes[at], 'point', 'points')}. Give at least three.",
    )
    problems.add_where(shapes.sizes > limits.POINTS, lambda at: str(too_many_points(place(at))))
    if not max(shapes.points.max(initial=0), -shapes.points.min(initial=0)) <= limits.COORDINATE:
        finite = np.isfinite(shapes.points)
        problems.add_where(
            _with_any(shapes, ~finite),
            lambda at: f"{place(at)} has a coordinate that is NaN or infinite. Correct or remove it.",
        )
        problems.add_where(
            _with_any(shapes, finite & (np.abs(shapes.points) > limits.COORDINATE)),
            lambda at: (
                f"{place(at)} has a coordinate beyond the limit of ±{limits.COORDINATE:,}. Correct it."
            ),
        )
    if max(map(len, shapes.texts), default=0) > limits.CHARACTERS:
        problems.add_where(
            np.array([len(text) > limits.CHARACTERS for text in shapes.texts]),
            lambda at: (
                f"{place(at)} has a text past the limit of {limits.CHARACTERS:,} characters. Shorten it."
            ),
        )
    problems.add_where(np.isinf(shapes.scores), lambda at: f"{place(at)} has an infinite score. Correct it.")
    problems.refuse()


def refuse_fractions(shapes: Shapes, place: Place) -> None:
    """Refuse images whose polygons all lie within the first pixel or so: they are shares of its size."""
    left, top, right, bottom = geometry.bounds(shapes).T
    tiny = (np.maximum(right, bottom) <= 1.5) & (np.minimum(left, top) >= -0.5)
    if not tiny.any():
        return
    all_tiny = np.bincount(shapes.image[~tiny], minlength=shapes.images) == 0
    wrong = np.flatnonzero(all_tiny[shapes.image] & _with_any(shapes, shapes.points % 1 != 0))
    if wrong.size:
        raise Refusal(
            f"{place(int(wrong[0]))}: the coordinates are between 0 and 1, so they seem to be normalised, "
            "as fractions of the image's size, where pixels are due. Multiply them by the width and height, "
            "or write them as YOLO does, after a class."
        )


def _outside(shapes: Shapes, images: Sequence[ImageInfo]) -> Bools:
    """Which polygons lie wholly outside their image, as far as its size is known."""
    left, top, right, bottom = geometry.bounds(shapes).T
    width, height = frames.sizes(images)[shapes.image].T
    beyond: Bools = (left >= width) | (top >= height) | (right < 0) | (bottom < 0)
    return beyond


def oddities(shapes: Shapes, images: Sequence[ImageInfo], place: Place, noun: str) -> list[str]:
    kinds = [
        (
            geometry.areas(shapes) == 0,
            "has no area, and can match nothing",
            "have no area, and can match nothing",
        ),
        (
            geometry.self_crossing(shapes),
            "crosses itself, and is taken as the region that it spans",
            "cross themselves, and are taken as the regions that they span",
        ),
        (_outside(shapes, images), "lies wholly outside its image", "lie wholly outside their images"),
    ]
    return [
        f"{counted(odd.sum(), f'{noun} {one}', f'{noun}s {many}')}: {some_places(odd, place)}."
        for odd, one, many in kinds
        if odd.any()
    ]


def other_sizes(pages: Sequence[Page], owners: Ints, images: Sequence[ImageInfo]) -> list[str]:
    """A warning for files that were made on a resized copy of their image."""
    resized = []
    for page, owner in zip(pages, owners.tolist(), strict=True):
        if page.size and owner != matching.NO_IMAGE and matching.has_size(page):
            image = images[owner]
            real = image.width, image.height
            if image.width and page.size != real and (image.orientation < 5 or page.size != real[::-1]):
                resized.append(
                    f"{matching.label(page)} says {page.size[0]:g} × {page.size[1]:g}, "
                    f"but {image.name} is {image.width} × {image.height}"
                )
    if not resized:
        return []
    return [f"The polygons may have been made on resized pictures: {some(resized, separator='; ')}."]


def _with_any(shapes: Shapes, coordinates: Bools) -> Bools:
    owners = np.repeat(np.arange(len(shapes)), shapes.sizes)
    return np.bincount(owners[coordinates.any(axis=1)], minlength=len(shapes)) > 0
