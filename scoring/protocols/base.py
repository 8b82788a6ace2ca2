"""What a protocol takes and what it gives."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from annotator.shapes import Bools, Floats, Ints, Shapes
from annotator.verdicts import FDB, IGNORE, TDB, Codes
from scoring.layouts import MATCHING, Layout


class Inputs(NamedTuple):
    """One method's blocks on some images, with what is known about those images."""

    blocks: Shapes
    outlines: Shapes  # Complete outlines only.
    verdicts: Codes | None = None  # The settled verdict on each block, for `blocks`.
    atb: Ints | None = None  # Each image's settled count or -1, for `blocks`.


class Outcome(NamedTuple):
    """The counts of each image, and what became of every block and outline."""

    counts: Ints  # A row for each image, in the columns of the protocol's layout.
    verdicts: Codes  # For each block. Where a protocol only matches, TDB means matched.
    surplus: Bools  # For each block: it holds text, but earned no credit.
    missed: Bools  # For each outline: it counts, and no block was credited with it.


@dataclass(frozen=True)
class Protocol:
    name: str
    title: str
    explanation: str
    layout: Layout
    evaluate: Callable[[Inputs], Outcome]
    version: int  # Raise it with any change to the counts, and those that are stored will be made again.
    needs_outlines: bool = True  # Or else people's verdicts.
    # Whether dropping the least confident blocks leaves the credit of the others as it was.
    has_curve: bool = True


def matching_outcome(
    inputs: Inputs,
    ignored: Bools,
    matched: Bools,
    found: Bools,
    recall_credit: Floats,
    precision_credit: Floats,
) -> Outcome:
    """The outcome of an ICDAR protocol, from its blocks' and outlines' fates and each image's credits."""
    blocks, outlines = inputs.blocks, inputs.outlines
    columns = [
        np.ones(blocks.images, np.int64),
        outlines.count(~outlines.ignore),
        blocks.count(~ignored),
        *(np.rint(credit * MATCHING.scale).astype(np.int64) for credit in (recall_credit, precision_credit)),
        blocks.count(ignored),
    ]
    verdicts = np.select([ignored, matched], [IGNORE, TDB], FDB).astype(np.int8)
    return Outcome(np.column_stack(columns), verdicts, np.zeros_like(matched), ~found & ~outlines.ignore)
