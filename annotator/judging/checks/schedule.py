"""When a person gets a check, and when they have missed too many. It reads and writes no rows."""

from collections.abc import Sequence
from random import Random

from annotator.models import Attention

MISSES_TO_STOP = 3
FIRST_CHECKS = 5
# An image gets a check if at least so many images have gone by, drawn anew for each image.
FIRST_GAP = 2, 3  # That is every second or third image,
LATER_GAP = 2, 56  # and this about every tenth.


def is_due(attention: Attention, ahead: Sequence[bool], rng: Random) -> bool:
    """For the next image. `ahead` has an entry for each that they will come to first: whether it has one."""
    gap = rng.randint(*(FIRST_GAP if attention.passed + sum(ahead) < FIRST_CHECKS else LATER_GAP))
    if any(ahead):
        return ahead[::-1].index(True) + 1 >= gap
    return attention.misses_in_a_row > 0 or attention.images_since_check + len(ahead) + 1 >= gap


def note_answer(attention: Attention, *, passed: bool | None) -> None:
    """None is an answer that was neither right nor plainly wrong. No answer lifts a stop."""
    attention.images_since_check = 0
    if passed is not None:
        attention.passed += passed
        attention.missed += not passed
        if not attention.stopped:
            attention.misses_in_a_row = 0 if passed else attention.misses_in_a_row + 1


def has_missed_too_many(attention: Attention) -> bool:
    return attention.misses_in_a_row >= MISSES_TO_STOP
