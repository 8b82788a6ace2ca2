"""COCO: a dataset of images and annotations, or a bare list of results."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from msgspec import Struct

from annotator.errors import Refusal
from annotator.formats.base import Batch, Format, Found, Page, box, labelled, paired, several_classes
from annotator.formats.documents import Document, json_with, parse_json
from annotator.formats.problems import Problems, counted, some
from annotator.shapes import Point, Shape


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


class _Image(Struct, gc=False):
    id: int | str
    file_name: str
    width: float | None = None
    height: float | None = None


class _Dataset(Struct):
    images: list[_Image]
    annotations: list[_Annotation]


@dataclass
class _Reader:
    classes: set[int | str | None] = field(default_factory=set)
    boxed: list[str] = field(default_factory=list)  # Annotations that no single polygon describes.

    def pages(self, document: Document) -> Iterator[tuple[Page, list[Shape]]]:
        if document.text.lstrip().startswith("["):
            annotations = parse_json(document.text, list[_Annotation], document.name)
            # Where the images' names are not numbers, some tools put the name in place of an id.
            pages = {key: Page(document.name, key, whole_file=False) for key in _image_ids(annotations)}
        else:
            dataset = parse_json(document.text, _Dataset, document.name)
            annotations, pages = dataset.annotations, _listed_pages(dataset, document.name)
        shapes: dict[int | str, list[Shape]] = {key: [] for key in pages}
        problems = Problems()
        for number, annotation in enumerate(annotations, 1):
            place = f"{document.name}, annotation {number}"
            try:
                shapes[annotation.image_id].append(self._shape(annotation, place))
            except KeyError:
                problems.add(f"{place}: no image has the id {annotation.image_id}. Add it to the images.")
            except Refusal as refusal:
                problems.add(*refusal.problems)
        problems.refuse()
        return zip(pages.values(), shapes.values(), strict=True)

    def _shape(self, annotation: _Annotation, place: str) -> Shape:
        self.classes.add(annotation.category_id)
        text = annotation.text or annotation.transcription or annotation.utf8_string
        ignore = bool(annotation.iscrowd or annotation.ignore)
        return labelled(self._points(annotation, place), annotation.score, text, ignore)

    def _points(self, annotation: _Annotation, place: str) -> list[Point]:
        if isinstance(annotation.segmentation, list):
            flat = [value for value in annotation.segmentation if isinstance(value, float)]
            parts = [part for part in (*annotation.segmentation, flat) if isinstance(part, list) and part]
            if len(parts) == 1:
                return paired(parts[0], place)
            if parts:
                self.boxed.append(place)
                xs, ys = zip(*(point for part in parts for point in paired(part, place)), strict=True)
                return box(min(xs), min(ys), max(xs), max(ys))
        elif annotation.segmentation is not None:
            self.boxed.append(place)
        if not annotation.bbox or len(annotation.bbox) != 4 or min(annotation.bbox[2:]) < 0:
            raise Refusal(
                f"{place} has no shape. Give a polygon as segmentation, or x, y, width, height as bbox."
            )
        x, y, width, height = annotation.bbox
        return box(x, y, x + width, y + height)


def _image_ids(annotations: list[_Annotation]) -> list[int | str]:
    return [annotation.image_id for annotation in annotations]


def _listed_pages(dataset: _Dataset, file: str) -> dict[int | str, Page]:
    pages: dict[int | str, Page] = {}
    for image in dataset.images:
        if image.id in pages:
            raise Refusal(f"{file}: two images have the id {image.id}. Give each its own.")
        coco_id = image.id if isinstance(image.id, int) and abs(image.id) < 2**63 else None
        pages[image.id] = Page(file, image.file_name, (image.width or 0, image.height or 0), False, coco_id)
    return pages


def _read(batch: Batch) -> Found:
    reader = _Reader()
    found = batch.read_each(reader.pages)
    warnings = several_classes(len(reader.classes))
    if reader.boxed:
        warnings.append(
            f"The bounding box was used for {counted(len(reader.boxed), 'annotation', 'annotations')} with a "
            f"mask or several polygons: {some(reader.boxed, separator='; ')}. Give one polygon for each."
        )
    return replace(found, warnings=warnings)


FORMAT = Format("COCO", json_with(r'"(?:annotations|image_id)"\s*:'), _read)
