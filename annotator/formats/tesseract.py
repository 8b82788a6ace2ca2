"""Tesseract's TSV: a file per image, with a row for each page, block, paragraph, line and word."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from annotator import limits
from annotator.errors import Refusal
from annotator.formats.base import Batch, Format, Listing, Page, box, by_file
from annotator.formats.documents import Document
from annotator.formats.problems import Problems, quoted, too_many_polygons
from annotator.shapes import Shape

_HEADER = re.compile(
    r"\s*level\tpage_num\tblock_num\tpar_num\tline_num\tword_num\tleft\ttop\twidth\theight", re.I
)
_PAGE_ROW = re.compile(r"1\t\d+(?:\t0){6}\t\d+\t\d+\t-1")  # The library's own output has no header.
_PAGE, _LINE, _WORD = 1, 4, 5


class _Row(NamedTuple):
    number: int
    level: int
    line: tuple[str, ...]  # Page, block, paragraph and line.
    sides: tuple[float, float, float, float]
    confidence: float  # Out of 100, or -1.
    text: str


def _listings(document: Document, batch: Batch) -> Iterator[Listing]:
    rows = _rows(document)
    if len({row.line[0] for row in rows}) > 1:
        raise Refusal(f"{document.name} has several pages. Run Tesseract on each image by itself.")
    words = [row for row in rows if row.level == _WORD and row.text]
    if batch.level == "word" or not any(row.level == _LINE for row in rows):
        blocks = [(word, [word]) for word in words]
    else:
        in_line: dict[tuple[str, ...], list[_Row]] = {}
        for word in words:
            in_line.setdefault(word.line, []).append(word)
        blocks = [(row, in_line.get(row.line, [])) for row in rows if row.level == _LINE]
    size = next((row.sides[2:] for row in rows if row.level == _PAGE), None)
    shapes = [_shape(row, its_words) for row, its_words in blocks]
    yield Listing(Page(document.name, size=size), shapes, [row.number for row, _ in blocks])


def _shape(row: _Row, words: list[_Row]) -> Shape:
    known = [word.confidence / 100 for word in words if word.confidence >= 0]
    return Shape(box(*row.sides), sum(known) / len(known) if known else None, " ".join(w.text for w in words))


def _rows(document: Document) -> list[_Row]:
    if document.text.count("\n") > 20 * limits.BLOCKS_PER_IMAGE:  # Each line has rows for its words too.
        raise too_many_polygons(document.name)
    rows = []
    problems = Problems()
    for number, line in enumerate(document.text.split("\n"), 1):
        if not line.strip() or _HEADER.match(line):
            continue
        fields = line.split("\t", 11)  # Not `csv`: Tesseract does not escape quotes.
        try:
            left, top, width, height, confidence = map(float, fields[6:11])
            sides = left, top, left + width, top + height
            text = "".join(fields[11:]).strip()
            rows.append(_Row(number, int(fields[0]), tuple(fields[1:5]), sides, confidence, text))
        except ValueError:
            problems.add(
                f"{document.name}, line {number}: {quoted(line)} is not a Tesseract row. "
                "Give 11 numbers and the text, with tabs between."
            )
    problems.refuse()
    return rows


FORMAT = Format(
    "Tesseract TSV",
    lambda document: bool(_HEADER.match(document.text) or _PAGE_ROW.match(document.text)),
    by_file(_listings),
    frame="stored",
)
