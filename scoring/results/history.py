"""How a method's F has moved from upload to upload."""

from collections.abc import Sequence
from typing import NamedTuple

from annotator.models import Dataset, Submission
from scoring.metrics import scores
from scoring.options import Options
from scoring.results.counts import current_counts
from scoring.results.scope import Scope


class Upload(NamedTuple):
    """With its F on `finished` of the study's `images`."""

    submission: Submission
    f: float | None
    finished: int
    images: int

    @property
    def is_partial(self) -> bool:
        return self.finished < self.images


def history_of(dataset: Dataset, options: Options, submissions: Sequence[Submission]) -> list[Upload]:
    return [
        Upload(
            each.submission, scores(each.scored_counts, options).f, int(each.scored.sum()), len(each.scored)
        )
        for each in current_counts(Scope.chosen(dataset, options), submissions)
    ]
