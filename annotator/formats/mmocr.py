"""MMOCR: a dataset with a `data_list`, or a JSON of predicted polygons for each image."""

from collections.abc import Iterator
from itertools import repeat
from typing import TypeAlias

from msgspec import Struct

from annotator.errors import Refusal
from annotator.formats.base import Batch, Format, Listing, Page, box, by_file, labelled, paired
from annotator.formats.documents import Document, json_with, parse_json
from annotator.shapes import Shape

_Corners: TypeAlias = tuple[float, float, float, float]
_is_dataset = json_with(r'"data_list"\s*:')


class _Instance(Struct, gc=False):
    polygon: list[float] | None = None
    bbox: _Corners | None = None
    ignore: bool = False
    text: str | None = None
    score: float | None = None


class _Image(Struct):
    img_path: str
    instances: list[_Instance]
    width: float = 0
    height: float = 0


class _Dataset(Struct):
    data_list: list[_Image]


class _Prediction(Struct):
    polygons: list[list[float]] | None = None
    scores: list[float] | None = None
    det_polygons: list[list[float]] | None = None
    det_scores: list[float] | None = None
    rec_texts: list[str] = []


def _listings(document: Document, batch: Batch) -> Iterator[Listing]:
    if not _is_dataset(document):
        yield Listing(Page(document.name), _predicted(document))
        return
    for image in parse_json(document.text, _Dataset, document.name).data_list:
        place = f"{document.name}, image {image.img_path}"
        page = Page(document.name, image.img_path, (image.width, image.height), whole_file=False)
        yield Listing(page, [_shape(instance, place) for instance in image.instances])


def _shape(instance: _Instance, place: str) -> Shape:
    if instance.polygon:
        points = paired(instance.polygon, place)
    elif instance.bbox:
        points = box(*instance.bbox)
    else:
        raise Refusal(f"{place}: an instance has neither polygon nor bbox. Give it one.")
    return labelled(points, instance.score, instance.text, instance.ignore)


def _predicted(document: Document) -> list[Shape]:
    given = parse_json(document.text, _Prediction, document.name)
    polygons = given.det_polygons if given.polygons is None else given.polygons
    if polygons is None:
        raise Refusal(f"{document.name} has no polygons at its top level. Save one file for each image.")
    scores = given.scores or given.det_scores
    if scores and len(scores) != len(polygons):
        raise Refusal(
            f"{document.name} has {len(polygons)} polygons and {len(scores)} scores. Give one score for each."
        )
    texts = given.rec_texts if len(given.rec_texts) == len(polygons) else [""] * len(polygons)
    points = [paired(polygon, document.name) for polygon in polygons]
    return list(map(labelled, points, scores or repeat(None), texts))


FORMAT = Format("MMOCR", json_with(r'"(?:data_list|polygons|det_polygons)"\s*:'), by_file(_listings))
