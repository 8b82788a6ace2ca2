"""What one person has done on one image, worked out from its history."""

from collections.abc import Iterable
from typing import NamedTuple

from annotator.judging.cases import COUNT
from annotator.models import Change
from annotator.verdicts import Verdict


class Effort(NamedTuple):
    """The answers that now stand, and all the time that was spent. Those of several images add up."""

    images: int  # 1 if any answer stands.
    verdicts: int
    suggested: int  # Verdicts whose suggestion is known.
    changed: int  # Those of them that differ from it.
    seconds: float
    timed_images: int  # As `images`, but 0 if no save said how long it took.
    timed_answers: int  # Likewise, the verdicts and the count.


def effort_in(history: Iterable[Change]) -> Effort:
    """From the person's own entries, oldest first. A manager's decisions are no part of it."""
    verdicts: dict[str, Verdict] = {}
    suggestions: dict[str, Verdict] = {}
    has_count, times = False, []
    for entry in history:
        if entry.kind != Change.Kind.RULING and entry.seconds is not None:
            times.append(entry.seconds)
        if entry.kind == Change.Kind.ANSWER:
            verdicts |= entry.verdicts
            suggestions |= entry.suggestions  # A correction names none, and is held against the first.
            has_count = entry.atb is not None or (has_count and COUNT not in entry.withdrawn)
            for question in entry.withdrawn:
                verdicts.pop(question, None)
                suggestions.pop(question, None)
    answers = len(verdicts) + has_count
    return Effort(
        images=min(answers, 1),
        verdicts=len(verdicts),
        suggested=len(suggestions),
        changed=sum(verdicts[block] != suggestion for block, suggestion in suggestions.items()),
        seconds=sum(times),
        timed_images=min(answers, 1) if times else 0,
        timed_answers=answers if times else 0,
    )
