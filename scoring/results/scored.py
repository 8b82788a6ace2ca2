"""Running a protocol on stored blocks, a bounded part at a time."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from annotator.detected import Detected
from annotator.judging import stored
from annotator.models import Dataset, Detections, Submission
from annotator.shapes import Ints
from scoring.protocols import Inputs, Outcome, Protocol


@dataclass(frozen=True)
class Scored:
    """What a protocol makes of each row of some detections."""

    protocol: Protocol
    detected: Detected

    @property
    def image_ids(self) -> Ints:
        """For each row."""
        return np.array(list(self.detected.records.places), np.int64)[self.detected.image]

    @cached_property
    def inputs(self) -> Inputs:
        detected = self.detected
        if self.protocol.needs_outlines:
            return Inputs(detected.blocks, detected.outlines)
        atb = detected.records.counts.atb[detected.image]
        return Inputs(detected.blocks, detected.outlines, detected.verdicts, atb)

    @cached_property
    def outcome(self) -> Outcome:
        outcome = self.protocol.evaluate(self.inputs)
        if self.protocol.needs_outlines:
            outcome.counts[~self.detected.has_outlines] = 0
        return outcome


def score_stored(
    dataset: Dataset, protocol: Protocol, submissions: Sequence[Submission], image_ids: Sequence[int]
) -> Iterator[Scored]:
    """Every submission on the first image, then on the second, and so on."""
    # As these objects have them: stored counts are labelled with those, whatever has been set since.
    min_scores = {submission.pk: submission.min_score for submission in submissions}
    ids = list(min_scores)
    for batch in stored.in_batches(dataset, image_ids):
        records = stored.load_records(dataset, batch, answers=not protocol.needs_outlines)
        if not protocol.needs_outlines:
            records = records.with_located_texts()
        detected = stored.load_detected(records, Detections.objects.filter(submission__in=ids), min_scores)
        if records.images and ids:
            yield from (Scored(protocol, part) for part in detected.filled(ids).parts())
