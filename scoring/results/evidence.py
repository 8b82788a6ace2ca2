"""The blocks and texts that stand behind each number."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from annotator.shapes import Bools, Ints, Shapes
from annotator.verdicts import FDB, IGNORE, MDB, hold_text
from scoring.layouts import BLOCK, FINISHED, Counts, Layout
from scoring.protocols import Outcome
from scoring.results.cases import Cases


@dataclass(frozen=True)
class Kind:
    title: str
    explanation: str
    pick: Callable[[Shapes, Outcome], Bools]
    # For a kind of text: how many each image has by its counts, since it may have no outlines to show.
    texts: Callable[[Counts], Counts] | None = None

    def picked(self, cases: Cases) -> tuple[Shapes, Bools]:
        """All the blocks or outlines, and which are of this kind. Unfinished images have none."""
        shapes = cases.batch.outlines if self.texts else cases.batch.blocks
        finished = cases.outcome.counts[shapes.image, FINISHED] > 0
        return shapes, self.pick(shapes, cases.outcome) & finished

    def per_case(self, cases: Cases) -> Ints:
        """How many exhibits each case has. Texts without outlines make one: the whole picture."""
        shapes, picked = self.picked(cases)
        if self.texts and cases.protocol.layout is BLOCK:
            return np.maximum(shapes.count(picked), self.texts(cases.outcome.counts) > 0)
        return shapes.count(picked)


def _unfound(counts: Counts) -> Counts:
    terms = BLOCK.terms(counts)
    return terms.truth - terms.recalled


KINDS = {
    "missed": Kind(
        "Missed texts",
        "Texts that no block was credited with. They lower recall.",
        lambda _, outcome: outcome.missed,
        texts=_unfound,
    ),
    "false": Kind(
        "False blocks",
        "Blocks that hold no text. They lower precision.",
        lambda _, outcome: outcome.verdicts == FDB,
    ),
    "cut-off": Kind(
        "Cut-off blocks",
        "True blocks that miss some characters of their text. They raise MDR.",
        lambda _, outcome: outcome.verdicts == MDB,
    ),
    "surplus": Kind(
        "Surplus blocks",
        "True blocks on a text that was already found. Only literal counting credits them.",
        lambda _, outcome: outcome.surplus,
    ),
    "true": Kind(
        "True blocks",
        "Blocks that hold text, in part or whole.",
        lambda _, outcome: hold_text(outcome.verdicts),
    ),
    "ignored": Kind(
        "Ignored blocks",
        "Blocks on text that does not count. They enter no score.",
        lambda _, outcome: outcome.verdicts == IGNORE,
    ),
    "texts": Kind(
        "All texts",
        "Everything that there was to find.",
        lambda outlines, _: ~outlines.ignore,
        texts=lambda counts: BLOCK.terms(counts).truth,
    ),
}


# The ICDAR protocols only match. Nobody has said that a block which matches nothing holds no text.
_MATCHING_KINDS = {
    "missed": KINDS["missed"],
    "false": replace(
        KINDS["false"],
        title="Unmatched blocks",
        explanation="Blocks on no text, or that fit theirs too badly. They lower precision.",
    ),
    "true": replace(KINDS["true"], title="Matched blocks", explanation="Blocks that fit a text well enough."),
    "ignored": KINDS["ignored"],
    "texts": KINDS["texts"],
}


def kinds_under(layout: Layout) -> dict[str, Kind]:
    return KINDS if layout is BLOCK else _MATCHING_KINDS


def count_exhibits(cases: Cases) -> Ints:
    """A row for each case, and a column for each kind."""
    return np.column_stack([kind.per_case(cases) for kind in KINDS.values()])


def amounts(counts: Counts, exhibits: Counts, layout: Layout) -> dict[str, Counts]:
    """How many blocks or texts of each kind every image has."""
    found = dict(zip(KINDS, exhibits.T, strict=True))
    if layout is BLOCK:
        found |= {name: kind.texts(counts) for name, kind in KINDS.items() if kind.texts}
    return {name: found[name] for name in kinds_under(layout)}
