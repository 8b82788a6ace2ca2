"""RapidOCR: a JSON list of `{"box", "txt", "score"}` for each image."""

from collections.abc import Iterator

from msgspec import Struct

from annotator.formats.base import Batch, Format, Listing, Page, by_file, labelled
from annotator.formats.documents import Document, json_with, parse_json
from annotator.shapes import Point


class _Block(Struct, gc=False):
    box: list[Point]
    txt: str | None = None
    score: float | None = None


def _listings(document: Document, batch: Batch) -> Iterator[Listing]:
    blocks = parse_json(document.text, list[_Block], document.name)
    yield Listing(Page(document.name), [labelled(block.box, block.score, block.txt) for block in blocks])


FORMAT = Format("RapidOCR", json_with(r'"box"\s*:\s*\[\s*\['), by_file(_listings), frame="upright")
