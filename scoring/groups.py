"""Several results in one table: a line for each method, and a group of columns for each result."""

from typing import NamedTuple

import msgspec

from scoring import captions
from scoring.ranking import Result, Row


class Group(msgspec.Struct):
    heading: str
    dataset: str
    result: Result

    @property
    def basis(self) -> str:
        """Its images in words, with how many of them the provisional methods are scored on."""
        whole = captions.images(self.result.images, self.result.population)
        if sizes := sorted(
            {row.finished for row in self.result.results if row.is_partial and not row.reported}
        ):
            return f"{whole} ({sizes[0]:,}{f' to {sizes[-1]:,}' if len(sizes) > 1 else ''} so far)"
        return whole


class Line(NamedTuple):
    method: str
    reported: bool
    rows: list[Row | None]  # For each group. None where its dataset lacks the method.

    @property
    def mark(self) -> str:
        """What must be said beside its name, if anything."""
        return "reported" if self.reported else ", ".join(captions.marks(list(filter(None, self.rows))))


class Table(msgspec.Struct):
    protocol: str
    groups: list[Group]
    warnings: list[str]

    def lines(self) -> list[Line]:
        """In the order of the first group that has each. Names that differ in letter case are one method."""
        lines: dict[tuple[str, bool], Line] = {}
        for place, group in enumerate(self.groups):
            for row in group.result.results:
                key = row.method.casefold(), row.reported
                if key in lines and lines[key].rows[place]:
                    key = row.method + "\0", row.reported  # The first release let one dataset have both.
                lines.setdefault(key, Line(row.method, row.reported, [None] * len(self.groups))).rows[
                    place
                ] = row
        return sorted(lines.values(), key=lambda line: line.reported)
