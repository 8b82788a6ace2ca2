"""Lines that begin with numbers, as in ICDAR, MSRA-TD500, CTW1500 and YOLO files, split all at once."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import compress
from typing import Self

import numpy as np

from annotator import limits
from annotator.errors import Refusal
from annotator.formats.documents import Document
from annotator.formats.problems import Problems, counted, quoted, too_many_points
from annotator.shapes import Bools, Floats, Ints

# NaN and infinity count as numbers, so that they are refused as coordinates and not taken for text.
NUMBER = r"[-+]?+(?:(?:\d++\.?+\d*+|\.\d++)(?:[eE][-+]?\d++)?+|(?i:nan|inf(?:inity)?+))"
_SEPARATOR = r"(?:[ \t]*+[,;][ \t]*+|[ \t]++)"
# The first repeat is a special case of the second. It takes plain integers three times as fast.
_LINE = re.compile(
    rf"[ \t\ufeff]*+((?:\d++, ?+)*+[ \t]*+(?:{NUMBER}(?:{_SEPARATOR}|$))*+)(.*)\n", re.A | re.M
)
_START = re.compile(rf"[\s,;]*+(?:{NUMBER}{_SEPARATOR}){{2}}{NUMBER}", re.A)
_FIELDS = re.compile(_SEPARATOR)
_COLUMN_NUMBERS = re.compile(r"0[,;\t ]1[,;\t ]2[,;\t ]3(?:[,;\t ]\d{1,4}){0,9999}+$", re.A | re.M)
_TO_SPACES = bytes.maketrans(b",;\t", b"   ")


def recognises(document: Document) -> bool:
    return _START.match(document.text) is not None


def without_column_numbers(document: Document) -> Document:
    """pandas heads unnamed columns 0, 1, 2 and so on, which would pass for a polygon."""
    if header := _COLUMN_NUMBERS.match(document.text):
        fields = _FIELDS.split(header[0])
        if fields == list(map(str, range(len(fields)))):
            return Document(document.name, document.text[header.end() :])
    return document


@dataclass(frozen=True)
class NumberLines:
    """The lines of many files, less the blank ones. A line is its `head` of numbers and then its `rest`."""

    names: list[str]
    file: Ints
    number: Ints  # From 1 in each file.
    heads: list[str]
    rests: list[str]
    counts: Ints  # How many numbers each head has.
    values: Floats  # Those numbers, end to end.

    @classmethod
    def of(cls, documents: Sequence[Document]) -> Self:
        lengths = np.array([document.text.count("\n") + 1 for document in documents], np.int64)
        if lengths.sum() > limits.BLOCKS:
            raise Refusal(f"The files have more than {limits.BLOCKS:,} lines, the limit for one upload.")
        file = np.repeat(np.arange(len(documents)), lengths)
        number = np.arange(1, len(file) + 1) - np.repeat(np.cumsum(lengths) - lengths, lengths)
        text = "\n".join([*(document.text for document in documents), ""])
        if len(text) > 2 * limits.VALUES and _fields(text) > limits.VALUES:
            raise Refusal(f"The files hold more than {limits.VALUES:,} values, the limit for one upload.")
        parts = _LINE.split(text)
        heads, rests = parts[1::3], parts[2::3]
        spaced = _spaced("\n".join(heads))
        counts = _fields_per_line(spaced)
        if counts.max() > 2 * limits.POINTS + 1:
            row = int(counts.argmax())
            raise too_many_points(f"{documents[file[row]].name}, line {number[row]}")

        kept = counts > 0
        for row in np.flatnonzero(~kept).tolist():
            kept[row] = bool(
                rests[row].strip().strip(",; \t\x1a")
            )  # Spreadsheets save an empty row as commas.
        if not kept.all():
            heads, rests = (list(compress(column, kept.tolist())) for column in (heads, rests))
        names = [document.name for document in documents]
        return cls(names, file[kept], number[kept], heads, rests, counts[kept], _values(spaced, counts))

    def __len__(self) -> int:
        return len(self.counts)

    @cached_property
    def starts(self) -> Ints:
        return np.cumsum(self.counts) - self.counts

    @cached_property
    def worded(self) -> Bools:
        """Which lines hold something other than numbers and separators."""
        wordless = {rest for rest in set(self.rests) if not rest.strip(",; \t")}
        return ~np.fromiter(map(wordless.__contains__, self.rests), np.bool_, len(self))

    @cached_property
    def oddly_separated(self) -> list[int]:
        """The lines with commas that may be decimal: among semicolons or tabs, or after a space and a 0."""
        joined = "".join(self.heads)
        if not (signs := [sign for sign in (";", "\t", " 0,") if sign in joined]):
            return []
        return [
            row for row, head in enumerate(self.heads) if "," in head and any(map(head.__contains__, signs))
        ]

    def column(self, position: Ints | int) -> Floats:
        """Each line's number at this position, or NaN where it has too few."""
        if not self.values.size:
            return np.full(len(self), np.nan)
        return np.where(position < self.counts, self.values.take(self.starts + position, mode="clip"), np.nan)

    def have(self, count: int) -> Bools:
        """Which lines have so many numbers, and perhaps a score after them."""
        score = self.column(count)
        fitting: Bools = (self.counts == count) | ((self.counts == count + 1) & (score >= 0) & (score <= 1))
        return fitting

    def columns(self, count: int) -> Floats:
        return np.column_stack([self.column(position) for position in range(count)])

    def after(self, row: int, count: int) -> str:
        """What follows a line's first `count` numbers, as it was written."""
        fields = _FIELDS.split(self.heads[row], maxsplit=count)
        return "".join(fields[count:]) + self.rests[row]

    def place(self, row: int) -> str:
        return f"{self.names[self.file[row]]}, line {self.number[row]}"

    def object_to(self, wrong: Bools, fault: str, problems: Problems) -> None:
        """Note a problem for each wrong line, quoting it. `fault` may hold `{count}`."""
        problems.add_where(
            wrong,
            lambda row: (
                f"{self.place(row)}: {quoted(self.heads[row][:99] + self.rests[row][:99])} "
                + fault.format(count=counted(int(self.counts[row]), "number", "numbers"))
            ),
        )

    def require(self, right: Bools, fault: str) -> None:
        problems = Problems()
        self.object_to(~right, fault, problems)
        problems.refuse()


def most(agree: Bools) -> bool:
    """Whether nine in ten agree. A few odd lines are faults in a layout, not a different layout."""
    return bool(agree.size and 10 * np.count_nonzero(agree) >= 9 * agree.size)


def _spaced(text: str) -> bytes:
    return f"\n{text}\n".encode().translate(_TO_SPACES)


def _fields(text: str) -> int:
    """About how many fields a large text has, counted in little memory."""
    pieces = (text[start : start + limits.MB] for start in range(0, len(text), limits.MB))
    return sum(int(_fields_per_line(_spaced(piece)).sum()) for piece in pieces)


def _fields_per_line(spaced: bytes) -> Ints:
    characters = np.frombuffer(spaced, np.uint8)
    blank = characters <= ord(" ")
    # Keeping only the line ends and the last character of each field leaves the counts as distances.
    marks = characters == ord("\n")
    marks[:-1] |= blank[1:] > blank[:-1]
    return np.diff(np.flatnonzero(blank[marks])) - 1


def _values(spaced: bytes, counts: Ints) -> Floats:
    if not counts.any():
        return np.empty(0)
    whole = not spaced.translate(None, b"0123456789- \n")  # Integers convert four times as fast.
    return np.fromstring(spaced, np.int64 if whole else np.float64, sep=" ").astype(np.float64, copy=False)
