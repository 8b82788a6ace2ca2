"""Submissions on images, ready to be drawn."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from annotator.formats.problems import counted
from annotator.models import Dataset, Image, Submission
from annotator.shapes import Shape
from annotator.templatetags.drawing import Polygon
from annotator.verdicts import Verdict, decode
from scoring.layouts import FINISHED
from scoring.metrics import Scores, image_scores
from scoring.options import Options
from scoring.protocols import PROTOCOLS
from scoring.results import evidence
from scoring.results.counts import Counted
from scoring.results.scored import Scored, score_stored


@dataclass(frozen=True)
class Overlay:
    image: Image
    submission_id: int
    blocks: list[Polygon]
    outlines: list[Polygon]
    complete: bool
    is_piled: bool
    scores: Scores
    totals: dict[str, int]
    picks: dict[str, list[Polygon]]  # By gallery.

    @property
    def polygons(self) -> list[Polygon]:
        return self.outlines + self.blocks

    @property
    def waiting_for(self) -> str:
        """What an unfinished image lacks, as a sentence."""
        if self.is_piled:
            return (
                "Its blocks lie on its outlines in pairs too many to compare. Upload it without duplicates."
            )
        unjudged = sum(not block.verdict for block in self.blocks)
        lacks = ["its count of texts"] * (self.image.atb is None)
        lacks += [counted(unjudged, "verdict", "verdicts")] * bool(unjudged)
        return f"Waiting for {' and '.join(lacks)}."


class GalleryItem(NamedTuple):
    """A block or a text, or with no polygon the whole overlay."""

    overlay: Overlay
    polygon: Polygon | None


def overlays(
    dataset: Dataset, options: Options, submissions: Sequence[Submission], image_ids: Sequence[int]
) -> list[Overlay]:
    """All the images of the first submission, then those of the second, and so on."""
    images = dataset.images.in_bulk(image_ids)
    parts = score_stored(
        dataset, PROTOCOLS[options.protocol], submissions, [pk for pk in image_ids if pk in images]
    )
    found = [each for scored in parts for each in _overlays_of(scored, images, options)]
    return [
        overlay for submission in submissions for overlay in found if overlay.submission_id == submission.pk
    ]


def _overlays_of(scored: Scored, images: dict[int, Image], options: Options) -> Iterator[Overlay]:
    detected, (blocks, outlines, *_), outcome = scored.detected, scored.inputs, scored.outcome
    verdicts, own_blocks, own_outlines = decode(outcome.verdicts), blocks.to_lists(), outlines.to_lists()
    amounts = evidence.amounts(outcome.counts, evidence.gallery_sizes(scored), options.layout)
    picked = {name: kind.picked(scored)[1] for name, kind in evidence.KINDS.items()}
    for row, scores in enumerate(image_scores(outcome.counts, options)):
        image = images[detected.records.images[detected.image[row]].pk]
        block_span, outline_span = (slice(*each.image_offsets[row : row + 2]) for each in (blocks, outlines))
        fates = zip(own_blocks[row], verdicts[block_span], outcome.surplus[block_span], strict=True)
        drawn_blocks = [_block(*fate, options.layout.labels) for fate in fates]
        # The image's own outlines have their transcriptions, unless they have just been replaced.
        texts = image.outlines if len(image.outlines) == len(own_outlines[row]) else own_outlines[row]
        drawn_outlines = list(map(_outline, texts, outcome.missed[outline_span]))
        picks = {}
        for name, kind in evidence.KINDS.items():
            polygons, span = (drawn_outlines, outline_span) if kind.of_texts else (drawn_blocks, block_span)
            picks[name] = [polygons[place] for place in np.flatnonzero(picked[name][span])]
        yield Overlay(
            image=image,
            submission_id=int(detected.submission[row]),
            blocks=drawn_blocks,
            outlines=drawn_outlines,
            complete=bool(outcome.counts[row, FINISHED]),
            is_piled=bool(detected.piled[row]) and scored.protocol.needs_outlines,
            scores=scores,
            totals={name: int(each[row]) for name, each in amounts.items()},
            picks=picks,
        )


class Gallery:
    """All of a submission's evidence of one kind. A slice loads only the images that it reaches."""

    def __init__(self, counted: Counted, options: Options, kind: str) -> None:
        self.counted, self.options, self.kind = counted, options, kind
        self.per_image = counted.gallery_sizes[:, list(evidence.KINDS).index(kind)]

    def __len__(self) -> int:
        return int(self.per_image.sum())

    def __getitem__(self, wanted: slice) -> list[GalleryItem]:
        ends = np.cumsum(self.per_image)
        starts = ends - self.per_image
        places = np.flatnonzero((self.per_image > 0) & (ends > wanted.start) & (starts < wanted.stop))
        scope, found = self.counted.scope, []
        for overlay in overlays(
            scope.dataset, self.options, [self.counted.submission], scope.ids[places].tolist()
        ):
            found += [GalleryItem(overlay, each) for each in overlay.picks[self.kind]] or [
                GalleryItem(overlay, None)
            ]
        skipped = starts[places[0]] if places.size else 0
        return found[wanted.start - skipped : wanted.stop - skipped]


def _block(
    block: Shape, verdict: Verdict | None, surplus: np.bool_, labels: Mapping[Verdict, str]
) -> Polygon:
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
