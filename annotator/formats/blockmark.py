"""Blockmark JSON: `{"method": …, "images": {name: [{"points": [[x, y], …], "score": …}, …]}}`."""

from collections.abc import Iterator

from msgspec import Raw, Struct

from annotator.formats.base import Batch, Format, Listing, Page, by_file, marks_ignore
from annotator.formats.documents import Document, json_with, parse_json
from annotator.formats.problems import Problems
from annotator.shapes import Shape


class _Submission(Struct):
    images: dict[str, Raw]  # Decoded one by one, so that an error can name its image.


class _Heading(Struct):
    method: str | None = None


def method(document: Document) -> str | None:
    return parse_json(document.text, _Heading, document.name).method


def _listings(document: Document, batch: Batch) -> Iterator[Listing]:
    problems = Problems()
    for name, blocks in parse_json(document.text, _Submission, document.name).images.items():
        with problems.caught():
            shapes = parse_json(blocks, list[Shape], f"{document.name}, image {name}")
            for shape in shapes:
                if shape.text and marks_ignore(shape.text):
                    shape.text, shape.ignore = "", True
            yield Listing(Page(document.name, name, whole_file=False), shapes)
    problems.refuse()


FORMAT = Format("Blockmark JSON", json_with(r'"images"\s*:\s*\{'), by_file(_listings), frame="upright")
