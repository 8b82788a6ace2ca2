"""RapidOCR: a JSON list of `{"box", "txt", "score"}` for each image."""

from collections.abc import Iterator

from msgspec import Struct

from annotator.formats.base import Format, Page, labelled
from annotator.formats.documents import Document, json_with, parse_json
from annotator.shapes import Point, Shape


class _Block(Struct, gc=False):
    box: list[Point]
    txt: str | None = None
    score: float | None = None


def _pages(document: Document) -> Iterator[tuple[Page, list[Shape]]]:
    blocks = parse_json(document.text, list[_Block], document.name)
    yield Page(document.name), [labelled(block.box, block.score, block.txt) for block in blocks]


FORMAT = Format(
    "RapidOCR", json_with(r'"box"\s*:\s*\[\s*\['), lambda batch: batch.read_each(_pages), frame="upright"
)
