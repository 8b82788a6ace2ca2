"""The Robust Reading Competition's protocol since ICDAR 2015."""

import numpy as np

from annotator.geometry import areas, ious, overlaps
from scoring.layouts import MATCHING
from scoring.protocols import matching
from scoring.protocols.base import Inputs, Outcome, Protocol, matching_outcome

MATCH_IOU = 0.5
IGNORE_SHARE = 0.5


def _evaluate(inputs: Inputs) -> Outcome:
    blocks, outlines = inputs.blocks, inputs.outlines
    pairs = overlaps(blocks, outlines)
    block, outline, area = pairs
    on_ignore = outlines.ignore[outline]
    ignored = blocks.mask(block[on_ignore & (area > IGNORE_SHARE * areas(blocks)[block])])

    close = (ious(blocks, outlines, pairs) > MATCH_IOU) & ~on_ignore & ~ignored[block]
    block, outline = block[close], outline[close]
    # Each outline takes the first block that will do, not the best: by confidence, or else in file order.
    all_scored = blocks.count(np.isnan(blocks.scores)) == 0
    confidence = np.where(all_scored[blocks.image[block]], blocks.scores[block], 0)
    order = np.lexsort((-confidence, outline))
    block, outline = matching.first_come(block[order], outline[order])

    matched = blocks.mask(block)
    credit = blocks.count(matched).astype(np.float64)
    return matching_outcome(inputs, ignored, matched, outlines.mask(outline), credit, credit)


IOU = Protocol(
    name="iou",
    title="IoU",
    explanation="A block and an outline match one to one when they share more than half of their union.",
    layout=MATCHING,
    version=1,
    evaluate=_evaluate,
)
