"""From a file's coordinates to pixels of the upright picture."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from annotator.errors import Refusal
from annotator.formats.base import Format
from annotator.formats.problems import ChoiceNeeded, counted, some
from annotator.reading.images import ImageInfo, names
from annotator.reading.options import CHOICES, ReadingOptions
from annotator.shapes import Floats, Shapes

# For each EXIF orientation: whether to swap the stored x and y, and then whether to mirror each.
_STEPS = np.array(
    [(0, 0, 0), (0, 0, 0), (0, 1, 0), (0, 1, 1), (0, 0, 1), (1, 0, 0), (1, 1, 0), (1, 1, 1), (1, 0, 1)],
    np.bool_,
)


class FrameNeeded(ChoiceNeeded):
    """There are polygons on photos that have two pixel frames, and nothing says which they use."""

    def __init__(self, images: list[str]) -> None:
        super().__init__(
            f"{counted(len(images), 'image is', 'images are')} stored turned, with an EXIF orientation, "
            f"and the files do not say which way their coordinates run: {some(images)}. Set frame to "
            "upright if the tool saw the picture as a browser or OpenCV shows it, or to stored if it "
            "ignored the orientation, as Pillow and Tesseract do.",
            option="frame",
            choices=CHOICES["frame"],
        )
        self.images = images


def sizes(images: Sequence[ImageInfo]) -> Floats:
    """Each image's upright width and height, or NaN."""
    return np.array([[image.width for image in images], [image.height for image in images]], np.float64).T


def make_upright(
    shapes: Shapes, images: Sequence[ImageInfo], format: Format, options: ReadingOptions
) -> tuple[Shapes, list[str]]:
    """The shapes in upright pixels, and any warning."""
    orientations = np.array([image.orientation for image in images], np.int64)
    turned = names(images, (orientations > 1) & (shapes.per_image > 0))
    frame = format.frame or options.frame
    if turned and frame is None:
        raise FrameNeeded(turned)
    warnings = []
    if turned and options.frame not in (None, frame):
        warnings.append(
            f"{format.title} is always in the {frame} frame, so frame={options.frame} was not used."
        )

    turn = bool(turned) and frame == "stored"
    points = shapes.points[:, ::-1].copy() if options.order == "yx" else shapes.points
    if turn or format.fractions:
        owner = np.repeat(shapes.image, shapes.sizes)
        size = sizes(images)[owner]
        if np.isnan(size).any():
            raise Refusal(
                f"{format.title} gives fractions of each image's size. Give the images, with --images."
            )
        steps = _STEPS[orientations[owner] if turn else np.ones_like(owner)]
        points = np.where(steps[:, :1], points[:, ::-1], points) * (size if format.fractions else 1)
        points = np.where(steps[:, 1:], size - points, points)
    return replace(shapes, points=points), warnings
