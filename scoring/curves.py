"""What a method would score if it kept only its more confident blocks."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from annotator.shapes import Floats, Shapes
from annotator.verdicts import FDB, IGNORE
from scoring.layouts import FINISHED, Terms
from scoring.metrics import ratios_of
from scoring.options import Options
from scoring.protocols import PROTOCOLS, Outcome


class Curve(NamedTuple):
    """Pooled scores of the blocks at or above each confidence, from the highest confidence down."""

    thresholds: Floats
    recall: Floats
    precision: Floats
    f: Floats
    average_precision: float
    best: int  # Where F is highest; the highest threshold among equals.


def curve(parts: Iterable[tuple[Shapes, Outcome]], options: Options) -> Curve | None:
    """The curve over the finished images of some batches, each given as its blocks and their outcome.

    There is none unless the protocol has curves, there is text to find, and every block that counts has a
    confidence.
    """
    if not PROTOCOLS[options.protocol].has_curve:
        return None
    confidences, credits, truth = [], [], 0.0
    for blocks, outcome in parts:
        counted = (outcome.verdicts != IGNORE) & (outcome.counts[blocks.image, FINISHED] > 0)
        if np.isnan(blocks.scores[counted]).any():
            return None
        credited = (outcome.verdicts != FDB) & ~(outcome.surplus & (options.counting == "once"))
        confidences.append(blocks.scores[counted])
        credits.append(credited[counted])
        truth += int(options.layout.terms(outcome.counts).truth.sum()) / options.layout.scale
    if not truth or not any(map(len, credits)):
        return None

    confidence = np.concatenate(confidences)
    order = np.argsort(-confidence, kind="stable")
    confidence, is_hit = confidence[order], np.concatenate(credits)[order]
    hits, kept = np.cumsum(is_hit), np.arange(1, len(order) + 1)
    average_precision = float((hits / kept)[is_hit].sum() / truth)

    # A threshold keeps all of the blocks that share a confidence, or none of them.
    ends = np.append(confidence[1:] != confidence[:-1], True)
    hits, kept, none = hits[ends], kept[ends], np.zeros(())
    values = ratios_of(Terms(hits, np.array(truth), hits, kept, none, none), options.beta)
    best = int(values["f"].argmax())
    return Curve(
        confidence[ends], values["recall"], values["precision"], values["f"], average_precision, best
    )
