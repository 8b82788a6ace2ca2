"""Scoring files against each other, with no server and no database."""

import io
from collections.abc import Sequence
from typing import NamedTuple

import msgspec

from annotator import reading
from annotator.errors import Refusal
from annotator.reading import ImageInfo, Reading
from scoring.curves import curve
from scoring.options import Options
from scoring.protocols import PROTOCOLS, Inputs
from scoring.ranking import MethodCounts, digest_of


class Scored(NamedTuple):
    entry: MethodCounts
    warnings: list[str]


def read_images(entries: Sequence[reading.Entry]) -> list[ImageInfo]:
    """The size and orientation of each picture."""
    from annotator.images.pictures import (
        read_header,  # Most runs have no pictures, and need not wait for Pillow.
    )

    images = []
    problems = reading.Problems()
    for entry in entries:
        if entry.is_picture:
            with problems.caught():
                header = read_header(entry.name, io.BytesIO(entry.read()))
                images.append(ImageInfo(entry.base_name, header.width, header.height, header.orientation))
    problems.refuse()
    if not images:
        raise Refusal("There are no pictures among the images. Give a folder or a zip that holds them.")
    return images


def score_method(
    method: str,
    entries: Sequence[reading.Entry],
    truth: Reading,
    reading_options: reading.ReadingOptions,
    options: Options,
) -> Scored:
    """One method's counts on the images that have ground truth."""
    protocol = PROTOCOLS[options.protocol]
    if not protocol.needs_outlines:
        raise Refusal(
            f"The {protocol.name} protocol needs people's verdicts, which files of polygons do not hold. "
            "Choose blocks-auto, or score a tally sheet."
        )
    found = reading.read_shapes(entries, _with_coco_ids(truth), reading_options, outlines=truth.shapes)
    blocks = found.shapes.on_images(truth.present)
    outcome = protocol.evaluate(Inputs(blocks, truth.shapes.on_images(truth.present)))
    entry = MethodCounts(method, outcome.counts, _digest(truth), curve=curve([(blocks, outcome)], options))
    return Scored(entry, found.warnings)


def _with_coco_ids(truth: Reading) -> list[ImageInfo]:
    """COCO results name their images by the ids of the ground truth."""
    images = list(truth.images)
    for position, coco_id in truth.coco_ids.items():
        images[position] = msgspec.structs.replace(images[position], coco_id=coco_id)
    return images


def _digest(truth: Reading) -> str:
    outlines = truth.shapes
    names = msgspec.json.encode([image.name for image in truth.images])
    arrays = truth.present, outlines.per_image, outlines.sizes, outlines.ignore, outlines.points
    return digest_of(names, *(array.tobytes() for array in arrays))
