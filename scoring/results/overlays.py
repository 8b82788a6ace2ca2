"""Submissions on images, ready to be drawn."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from annotator.formats.problems import counted
from annotator.models import Dataset, Image, Submission
from annotator.shapes import Shape
from annotator.templatetags.drawing import Polygon
from annotator.verdicts import Verdict, decode
from scoring.layouts import BLOCK, FINISHED
from scoring.metrics import Scores, image_scores
from scoring.options import Options
from scoring.protocols import PROTOCOLS
from scoring.results import evidence
from scoring.results.cases import Cases, counted_outlines
from scoring.results.counts import Counted

_BLOCK_LABELS = {Verdict.TDB: "True", Verdict.MDB: "Cut off", Verdict.FDB: "False", Verdict.IGNORE: "Ignored"}
_MATCH_LABELS = {Verdict.TDB: "Matched", Verdict.FDB: "Unmatched", Verdict.IGNORE: "Ignored"}


@dataclass(frozen=True)
class Scene:
    image: Image
    blocks: list[Polygon]
    outlines: list[Polygon]
    complete: bool
    scores: Scores
    totals: dict[str, int]
    picks: dict[str, list[Polygon]]  # By kind of exhibit.

    @property
    def polygons(self) -> list[Polygon]:
        return self.outlines + self.blocks

    @property
    def waiting_for(self) -> str:
        """What an unfinished image lacks, as a sentence."""
        unjudged = sum(not block.verdict for block in self.blocks)
        lacks = ["its count of texts"] * (self.image.atb is None)
        lacks += [counted(unjudged, "verdict", "verdicts")] * bool(unjudged)
        return f"Waiting for {' and '.join(lacks)}."


class Exhibit(NamedTuple):
    """A block or a text, or with no polygon the whole scene."""

    scene: Scene
    polygon: Polygon | None


def scenes(
    dataset: Dataset, options: Options, submissions: Sequence[Submission], image_ids: Sequence[int]
) -> list[Scene]:
    """All the images of the first submission, then those of the second, and so on."""
    cases = Cases.load(dataset, PROTOCOLS[options.protocol], submissions, image_ids)
    if not cases.cases:
        return []
    batch, outcome = cases.batch, cases.outcome
    labels = _BLOCK_LABELS if options.layout is BLOCK else _MATCH_LABELS
    verdicts = decode(outcome.verdicts)
    amounts = evidence.amounts(outcome.counts, evidence.count_exhibits(cases), options.layout)
    picked = {name: kind.picked(cases)[1] for name, kind in evidence.KINDS.items()}
    found = []
    for index, (case, scores) in enumerate(
        zip(cases.cases, image_scores(outcome.counts, options), strict=True)
    ):
        own_blocks = slice(*batch.blocks.image_offsets[index : index + 2])
        own_outlines = slice(*batch.outlines.image_offsets[index : index + 2])
        fates = zip(case.blocks, verdicts[own_blocks], outcome.surplus[own_blocks], strict=True)
        blocks = [_block(*fate, labels) for fate in fates]
        outlines = list(map(_outline, counted_outlines(case.image), outcome.missed[own_outlines]))
        picks = {}
        for name, kind in evidence.KINDS.items():
            polygons, own = (outlines, own_outlines) if kind.texts else (blocks, own_blocks)
            picks[name] = [polygons[place] for place in np.flatnonzero(picked[name][own])]
        totals = {name: int(each[index]) for name, each in amounts.items()}
        complete = bool(outcome.counts[index, FINISHED])
        found.append(Scene(case.image, blocks, outlines, complete, scores, totals, picks))
    return found


class Gallery:
    """All of a submission's exhibits of one kind. A slice loads only the images that it reaches."""

    def __init__(self, counted: Counted, options: Options, kind: str) -> None:
        self.counted, self.options, self.kind = counted, options, kind
        self.per_image = counted.exhibits[:, list(evidence.KINDS).index(kind)]

    def __len__(self) -> int:
        return int(self.per_image.sum())

    def __getitem__(self, wanted: slice) -> list[Exhibit]:
        ends = np.cumsum(self.per_image)
        starts = ends - self.per_image
        places = np.flatnonzero((self.per_image > 0) & (ends > wanted.start) & (starts < wanted.stop))
        scope, found = self.counted.scope, []
        for scene in scenes(
            scope.dataset, self.options, [self.counted.submission], scope.ids[places].tolist()
        ):
            found += [Exhibit(scene, each) for each in scene.picks[self.kind]] or [Exhibit(scene, None)]
        skipped = starts[places[0]] if places.size else 0
        return found[wanted.start - skipped : wanted.stop - skipped]


def _block(block: Shape, verdict: Verdict | None, surplus: np.bool_, labels: dict[Verdict, str]) -> Polygon:
    notes = [
        labels[verdict] if verdict else "Not judged yet",
        "surplus" if surplus else "",
        "" if block.score is None else f"confidence {block.score:.3g}",
    ]
    return Polygon(block.points, verdict or "", "surplus" if surplus else "", ", ".join(filter(None, notes)))


def _outline(outline: Shape, missed: np.bool_) -> Polygon:
    fate = "ignored" if outline.ignore else "missed" if missed else ""
    title = f"{fate} text".strip().capitalize() + (f": {outline.text}" if outline.text else "")
    return Polygon(outline.points, style=f"outline {fate}", title=title)
