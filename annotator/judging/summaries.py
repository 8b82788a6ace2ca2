"""Keeps on each image a summary of the work left, which the queue and the managers' pages query.

A judgement surveys its image at once. An upload only marks its images as stale, so that its cost does not
grow with the number of methods already there; they are surveyed when somebody needs them.
"""

import math
import time
from collections.abc import Sequence

from django.db.models import QuerySet, Sum

from annotator.judging import agreement
from annotator.judging.cases import COUNT, Case, load_cases
from annotator.models import Dataset, Image, Judgement, Submission
from annotator.models.datasets import MAX_ANNOTATORS_PER_IMAGE
from annotator.transactions import update_all, writing

_BLOCKS_AT_ONCE = 15_000

SUMMARY = [
    "surveyed",
    "atb",
    "seats",
    "waiting",
    "counts_waiting",
    "disputes",
    "overcounted",
    "strays",
    "coincidences",
]
PERSONAL_SUMMARY = ["blocks_done", "done"]


def mark_stale(images: QuerySet[Image]) -> None:
    """Offer these images to everybody until a survey shows who is needed."""
    Judgement.objects.filter(image__in=images, blocks_done=True).update(done=False, blocks_done=False)
    images.update(surveyed=False, seats=MAX_ANNOTATORS_PER_IMAGE)


def catch_up(dataset: Dataset, images: QuerySet[Image], seconds: float = math.inf) -> int:
    """Survey those of these images that are stale, for about so long. Returns how many still are."""
    deadline = time.monotonic() + seconds
    ids = list(images.filter(surveyed=False).values_list("pk", flat=True))
    size = batch_size(dataset) if ids else 0
    while ids and time.monotonic() < deadline:
        with writing(dataset, changes_scores=False):
            refresh(load_cases(dataset, dataset.images.filter(pk__in=ids[-size:])))
        del ids[-size:]
    return len(ids)


def batch_size(dataset: Dataset) -> int:
    """How many images to take with all their blocks: few enough for the memory, and to hold the lock."""
    blocks = Submission.objects.filter(method__dataset=dataset, current=True).aggregate(all=Sum("blocks"))[
        "all"
    ]
    per_image = (blocks or 0) / max(dataset.images.count(), 1)
    return math.ceil(_BLOCKS_AT_ONCE / (per_image + 50))  # An image costs about as much as 50 blocks.


def refresh(cases: Sequence[Case]) -> None:
    for case in cases:
        summarise(case)
    update_all([case.image for case in cases], SUMMARY)
    update_all([judgement for case in cases for judgement in case.judgements], PERSONAL_SUMMARY)


def summarise(case: Case) -> None:
    """Bring the image and its judgements up to date, without storing them."""
    image = case.image
    image.surveyed = True
    image.atb = case.atb
    image.seats = max(case.wanted.values(), default=0)
    image.counts_waiting = case.wanted.get(COUNT, 0)
    image.waiting = sum(case.wanted.values()) - image.counts_waiting
    image.disputes = len(case.disputed)
    image.overcounted = case.atb is not None and case.most_tdbs > case.atb
    image.strays = len(case.strays)
    image.coincidences = agreement.verdict_coincidences([each.verdicts for each in case.judgements])
    for judgement in case.judgements:
        left = case.left_for(judgement)
        judgement.blocks_done, judgement.done = left <= {COUNT}, not left
