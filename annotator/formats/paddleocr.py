"""PaddleOCR: a line of `path<TAB>JSON` for each image, or version 3's `*_res.json` for each."""

import re
from collections.abc import Iterator
from itertools import repeat

from msgspec import Struct

from annotator.errors import Refusal
from annotator.formats.base import Batch, Format, Listing, Page, by_file, labelled
from annotator.formats.documents import Document, json_with, parse_json
from annotator.formats.problems import Problems
from annotator.shapes import Point, Shape

_LISTING = re.compile(r"\s*+[^\t\n\[{][^\t\n]*+\t *+(?:\[|null)")
_is_result = json_with(r'"dt_polys"\s*:')


class _Block(Struct, gc=False):
    points: list[Point]
    transcription: str | None = None
    score: float | None = None
    difficult: bool = False


class _Settings(Struct):
    use_doc_unwarping: bool = False


class _Preprocessing(Struct):
    model_settings: _Settings | None = None
    angle: float | None = None


class _Result(Struct):
    dt_polys: list[list[Point]]
    input_path: str | None = None
    dt_scores: list[float] = []
    rec_scores: list[float] = []
    rec_texts: list[str] = []
    doc_preprocessor_res: _Preprocessing | None = None


class _Wrapped(Struct):
    res: _Result


def _recognises(document: Document) -> bool:
    return _is_result(document) or _LISTING.match(document.text) is not None


def _listings(document: Document, batch: Batch) -> Iterator[Listing]:
    if not _is_result(document):
        yield from _lines(document)
        return
    if re.match(r'\s*\{\s*"res"', document.text):
        result = parse_json(document.text, _Wrapped, document.name).res
    else:
        result = parse_json(document.text, _Result, document.name)
    before = result.doc_preprocessor_res or _Preprocessing()
    if (before.angle or 0) > 0 or (before.model_settings and before.model_settings.use_doc_unwarping):
        batch.warn(
            "PaddleOCR turned or unwarped the picture, so the blocks may not lie on the original: {}. "
            "Run it with use_doc_orientation_classify and use_doc_unwarping off.",
            document.name,
        )
    # Recognition drops the blocks that it cannot read, and its lists then no longer line up with these.
    count = len(result.dt_polys)
    scores = next((given for given in (result.dt_scores, result.rec_scores) if len(given) == count), None)
    texts = result.rec_texts if len(result.rec_texts) == count else [""] * count
    shapes = map(labelled, result.dt_polys, scores or repeat(None), texts)
    yield Listing(Page(document.name, result.input_path), list(shapes))


def _lines(document: Document) -> Iterator[Listing]:
    problems = Problems()
    for line in re.finditer(r"\S.*", document.text):
        path, tab, listing = line[0].partition("\t")
        with problems.caught():
            place = f"{document.name}, image {path[:200]}"
            if not tab:
                number = document.text.count("\n", 0, line.start()) + 1
                raise Refusal(
                    f"{document.name}, line {number} has no tab. Write the path, a tab and the JSON."
                )
            blocks = parse_json(
                "[]" if listing.strip() == "null" else listing, list[_Block | list[Point]], place
            )
            yield Listing(Page(document.name, path, whole_file=False), list(map(_shape, blocks)))
    problems.refuse()


def _shape(block: _Block | list[Point]) -> Shape:
    if isinstance(block, list):
        return Shape(block)
    return labelled(block.points, block.score, block.transcription, block.difficult)


FORMAT = Format("PaddleOCR", _recognises, by_file(_listings), frame="upright")
