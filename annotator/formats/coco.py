"""COCO: a dataset of images and annotations, or a bare list of results."""

import math
import re
from collections.abc import Iterator
from itertools import chain

import numpy as np
from msgspec import Struct

from annotator.errors import Refusal
from annotator.formats.base import Batch, Format, Listing, Page, box, by_file, labelled, paired, turned_boxes
from annotator.formats.documents import Document, json_with, parse_json
from annotator.formats.problems import Problems
from annotator.shapes import Point, Shape

_BOXED = "A mask, or a shape in several parts, was read as its bounding box: {}. Give one polygon instead."


class _Mask(Struct):
    """A run-length mask, which is not read."""


class _Annotation(Struct, gc=False):
    image_id: int | str
    category_id: int | str | None = None
    segmentation: list[list[float] | float] | _Mask | None = None
    bbox: list[float] | None = None
    iscrowd: bool | None = None
    ignore: bool | None = None
    score: float | None = None
    text: str | None = None
    transcription: str | None = None
    utf8_string: str | None = None
    attributes: object = None
    file_name: str | None = None  # In Ultralytics' results, whose ids need not be those of the truth.


class _Image(Struct, gc=False):
    id: int | str
    file_name: str
    width: float | None = None
    height: float | None = None


class _Dataset(Struct):
    images: list[_Image]
    annotations: list[_Annotation]


def _listings(document: Document, batch: Batch) -> Iterator[Listing]:
    if document.text.lstrip().startswith("["):
        annotations = parse_json(document.text, list[_Annotation], document.name)
        pages = _result_pages(annotations, document.name)
    else:
        dataset = parse_json(document.text, _Dataset, document.name)
        annotations, pages = dataset.annotations, _listed_pages(dataset, document.name)
    batch.warn_of_classes({annotation.category_id for annotation in annotations} - {None})
    numbers: dict[int | str, list[int]] = {key: [] for key in pages}
    problems = Problems()
    for number, annotation in enumerate(annotations, 1):
        if annotation.image_id in numbers:
            numbers[annotation.image_id].append(number)
        else:
            problems.add(
                f"{document.name}, annotation {number}: no image has the id {annotation.image_id}. "
                "Add it to the images."
            )
    for key, page in pages.items():
        with problems.caught():
            shapes = [
                _shape(annotations[n - 1], f"{document.name}, annotation {n}", batch) for n in numbers[key]
            ]
            yield Listing(page, shapes, numbers[key])
    problems.refuse()


def _shape(annotation: _Annotation, place: str, batch: Batch) -> Shape:
    text = annotation.text or annotation.transcription or annotation.utf8_string
    ignore = bool(annotation.iscrowd or annotation.ignore)
    return labelled(_points(annotation, place, batch), annotation.score, text, ignore)


def _points(annotation: _Annotation, place: str, batch: Batch) -> list[Point]:
    if isinstance(annotation.segmentation, list):
        flat = [value for value in annotation.segmentation if isinstance(value, float)]
        parts = [
            paired(part, place)
            for part in (*annotation.segmentation, flat)
            if isinstance(part, list) and part
        ]
        if len(parts) == 1:
            return parts[0]
        if parts:
            batch.warn(_BOXED, place)
            xs, ys = zip(*chain.from_iterable(parts), strict=True)
            return box(min(xs), min(ys), max(xs), max(ys))
    elif annotation.segmentation is not None:
        batch.warn(_BOXED, place)
    if not annotation.bbox or len(annotation.bbox) != 4 or min(annotation.bbox[2:]) < 0:
        raise Refusal(
            f"{place} has no shape. Give a polygon as segmentation, or x, y, width, height as bbox."
        )
    # CVAT gives a turned box as it was before turning.
    degrees = annotation.attributes.get("rotation") if isinstance(annotation.attributes, dict) else None
    if degrees and isinstance(degrees, int | float) and abs(degrees) <= 360:
        return paired(
            turned_boxes(np.array([[*annotation.bbox, math.radians(degrees)]])).ravel().tolist(), place
        )
    x, y, width, height = annotation.bbox
    return box(x, y, x + width, y + height)


def _result_pages(annotations: list[_Annotation], file: str) -> dict[int | str, Page]:
    """Where the images' names are not numbers, some tools put the name in place of an id."""
    for annotation in annotations:
        annotation.image_id = annotation.file_name or annotation.image_id
    keys = dict.fromkeys(annotation.image_id for annotation in annotations)
    return {key: Page(file, key, whole_file=False, coco_id=_number(key)) for key in keys}


def _listed_pages(dataset: _Dataset, file: str) -> dict[int | str, Page]:
    pages: dict[int | str, Page] = {}
    for image in dataset.images:
        if image.id in pages:
            raise Refusal(f"{file}: two images have the id {image.id}. Give each its own.")
        pages[image.id] = Page(
            file, image.file_name, (image.width or 0, image.height or 0), False, _number(image.id)
        )
    return pages


def _number(image_id: int | str) -> int | None:
    """Some tools put their ids in quotes. With leading zeros, one is the image's name."""
    return int(image_id) if re.fullmatch(r"0|-?[1-9][0-9]{0,17}", str(image_id)) else None


FORMAT = Format("COCO", json_with(r'"(?:annotations|image_id)"\s*:'), by_file(_listings), unit="annotation")
