"""ICDAR text: a file per image, with `x1,y1,…,xn,yn[,text or score]` or a box's four sides on each line."""

import re
from collections.abc import Iterable
from functools import partial

import numpy as np

from annotator.formats import layout, numbers
from annotator.formats.base import Batch, Format, Found, boxes, marks_ignore
from annotator.formats.numbers import NumberLines
from annotator.shapes import Bools, Floats, Ints, Shape, ranges

# MLT puts a script, by name or by number, before the text. RCTW puts a digit there.
_SCRIPT = re.compile(
    r"(?:Arabic|Bangla|Chinese|Hindi|Japanese|Korean|Latin|Mixed|None|Symbols|\d) *, *", re.I
)
_ESCAPED = re.compile(r'\\(["\\])')
_PLAIN = re.compile(r'[^\s",;]+(?: [^\s",;]+)*')
_NUMBER = re.compile(numbers.NUMBER, re.A)


def write(shapes: Iterable[Shape]) -> str:
    """One image's file. Text is quoted wherever a reader could otherwise mistake where it starts."""
    lines = []
    for shape in shapes:
        text = "###" if shape.ignore else re.sub(r"[\r\n]+", " ", shape.text)
        if len(shape.points) != 4 or not _PLAIN.fullmatch(text) or _NUMBER.fullmatch(text.split(" ")[0]):
            text = '"' + re.sub(r'["\\]', r"\\\g<0>", text) + '"'
        coordinates = (repr(float(value)).removesuffix(".0") for point in shape.points for value in point)
        lines.append(f"{','.join(coordinates)},{text}\n")
    return "".join(lines)


def _read_inferred(batch: Batch) -> Found:
    lines = batch.lines
    points = layout.infer_points(lines)
    batch.warn(
        "Four or more numbers were read as text, because nine in ten lines have fewer points: {}. "
        "If they are coordinates, set format to polygons.",
        *map(lines.place, np.flatnonzero(lines.counts >= 2 * points + 4).tolist()),
    )
    if (points > 4).any() and lines.worded.any() and numbers.most(points == 4):
        batch.warn(
            "Among quads, these lines were read as longer polygons: {}. "
            "If their further numbers are text, set format to icdar2015.",
            *map(lines.place, np.flatnonzero((points > 4) & ~layout.in_quotes(lines)).tolist()),
        )
    return _read(batch, points)


def _read_fixed(points: int, batch: Batch) -> Found:
    batch.lines.require(batch.lines.counts >= 2 * points, f"has {{count}}. Give {2 * points} coordinates.")
    return _read(batch, np.full(len(batch.lines), points))


def _read_polygons(batch: Batch) -> Found:
    points, _ = layout.own_points(batch.lines)
    batch.lines.require(points >= 3, "has {count}. Give at least three points.")
    return _read(batch, points)


def _read(batch: Batch, points: Ints) -> Found:
    lines = batch.lines
    layout.check_separators(lines, points)
    scored = np.zeros(len(lines), np.bool_) if batch.truth else _scored(lines, points)
    scores = np.where(scored, lines.column(2 * points), np.nan)
    lines.require(~scored | np.isfinite(scores), "has a score that is NaN or infinite. Remove the line.")
    texts, ignore = _texts(lines, 2 * points + scored)
    sizes = np.where(points == 2, 4, points)
    return batch.by_line(_coordinates(lines, points, sizes), sizes, scores=scores, texts=texts, ignore=ignore)


def _coordinates(lines: NumberLines, points: Ints, sizes: Ints) -> Floats:
    is_box = points == 2
    if not is_box.any() and (lines.counts == 2 * points).all():
        return lines.values
    positions = ranges(lines.starts, 2 * sizes)
    if is_box.any():
        left, top, right, bottom = lines.columns(4).T
        lines.require(
            ~(is_box & ((right < left) | (bottom < top))),
            "ends before it begins. Write a box as left, top, right, bottom, not with its width and height.",
        )
        corners = boxes(np.arange(4.0)[None]).astype(np.int64)
        positions[np.repeat(is_box, 2 * sizes)] = (lines.starts[is_box, None] + corners).ravel()
    return lines.values[positions]


def _scored(lines: NumberLines, points: Ints) -> Bools:
    """Which lines have a score after their coordinates: alone, or on every line and before the text."""
    if layout.looks_like_scores(lines.column(2 * points)):
        return np.ones(len(lines), np.bool_)
    alone: Bools = lines.counts == 2 * points + 1
    return alone & ~lines.worded.any()


def _texts(lines: NumberLines, used: Ints) -> tuple[list[str], Bools]:
    """Each line's text, and whether that marks it as ignored."""
    written = list(lines.rests)
    for row in np.flatnonzero(lines.counts > used).tolist():
        written[row] = lines.after(row, int(used[row]))
    distinct = set(written)
    scripts = {text: script.end() for text in distinct if "," in text and (script := _SCRIPT.match(text))}
    ignored = {text for text in distinct if "###" in text and marks_ignore(text[scripts.get(text, 0) :])}
    if not (scripts and numbers.most(_among(written, set(scripts))[lines.worded])):
        scripts = {}
    cleaned = {text: "" if text in ignored else _unquoted(text[scripts.get(text, 0) :]) for text in distinct}
    return list(map(cleaned.__getitem__, written)), _among(written, ignored)


def _among(texts: list[str], chosen: set[str]) -> Bools:
    return np.fromiter(map(chosen.__contains__, texts), np.bool_, len(texts))


def _unquoted(text: str) -> str:
    text = text.strip()
    return _ESCAPED.sub(r"\1", text[1:-1]) if len(text) > 1 and text[0] == text[-1] == '"' else text


FORMAT = Format("ICDAR text", numbers.recognises, _read_inferred)
BOXES = Format("ICDAR text, boxes only", numbers.recognises, partial(_read_fixed, 2))
QUADS = Format("ICDAR text, quads only", numbers.recognises, partial(_read_fixed, 4))
POLYGONS = Format("ICDAR text, any polygons", numbers.recognises, _read_polygons)
