"""Gathering what is wrong with an upload, so that one refusal names several faults but not thousands."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

import numpy as np

from annotator import limits
from annotator.errors import Refusal
from annotator.shapes import Bools

_PROBLEMS_SHOWN = 10
_EXAMPLES_SHOWN = 8


class ChoiceNeeded(Refusal):
    """The files can be read in several ways. Reading them again with `option` set gives one of them."""

    def __init__(self, *problems: str, option: str, choices: dict[str, str]) -> None:
        super().__init__(*problems)
        self.option = option
        self.choices = choices  # Each value of the option, with a short title for it.


class Problems:
    def __init__(self) -> None:
        self._sentences: dict[str, None] = {}

    def add(self, *sentences: str) -> None:
        """Note problems. With enough of them to show, refuse at once and spare the rest of the work."""
        self._sentences.update(dict.fromkeys(sentences))
        if len(self._sentences) > _PROBLEMS_SHOWN:
            shown = list(self._sentences)[:_PROBLEMS_SHOWN]
            raise Refusal(*shown, f"There are more problems than these {_PROBLEMS_SHOWN}.")

    def add_where(self, wrong: Bools, describe: Callable[[int], str]) -> None:
        for index in np.flatnonzero(wrong)[: _PROBLEMS_SHOWN + 1].tolist():
            self.add(describe(index))

    @contextmanager
    def caught(self) -> Iterator[None]:
        """Note a refusal from inside the block, and carry on after it."""
        try:
            yield
        except Refusal as refusal:
            self.add(*refusal.problems)

    def refuse(self) -> None:
        """Refuse if anything was noted."""
        if self._sentences:
            raise Refusal(*self._sentences)


def too_many_points(place: str) -> Refusal:
    return Refusal(f"{place} has more than {limits.POINTS:,} points, the limit for a polygon. Simplify it.")


def too_many_polygons(place: str) -> Refusal:
    return Refusal(
        f"{place} has more than {limits.BLOCKS_PER_IMAGE:,} polygons, the limit for an image. "
        "Keep the most confident."
    )


def some(examples: Sequence[str], total: int | None = None, separator: str = ", ") -> str:
    """The first few of a list, and how many follow."""
    more = (total or len(examples)) - _EXAMPLES_SHOWN
    shown = separator.join(_excerpt(example, 300) for example in examples[:_EXAMPLES_SHOWN])
    return shown + (f" and {more:,} more" if more > 0 else "")


def some_places(chosen: Bools, place: Callable[[int], str]) -> str:
    indices = np.flatnonzero(chosen)
    return some([place(index) for index in indices[:_EXAMPLES_SHOWN].tolist()], len(indices), "; ")


def counted(number: int, one: str, many: str) -> str:
    return f"{number:,} {one if number == 1 else many}"


def quoted(text: str) -> str:
    return f"“{_excerpt(text, 60)}”"


def _excerpt(text: str, length: int) -> str:
    """The start of somebody's text, fit for a one-line message."""
    start = "".join(character if character.isprintable() else " " for character in text[:length])
    return start + "…" * (len(text) > length)
