"""Deleting images and datasets, and saying beforehand what would go with them."""

import math
from dataclasses import dataclass
from typing import Any

from django.core.files.storage import default_storage
from django.db import transaction
from django.db.models import QuerySet, Sum

from annotator.images import picture_files
from annotator.jobs import running
from annotator.jobs.kinds import Kind, Progress, Steps
from annotator.jobs.models import Job
from annotator.judging import contributions
from annotator.models import Dataset, Image, Judgement, Submission
from annotator.models.datasets import DELETED_PREFIX
from annotator.transactions import empty_sqlite_log, writing

_ROWS_AT_ONCE = 4_000


@dataclass(frozen=True)
class Work:
    """What people have put into some images."""

    images: int
    outlined: int
    counts: int
    verdicts: int

    def __str__(self) -> str:
        return (
            f"{self.images:,} image(s), {self.outlined:,} of them outlined, "
            f"with {self.counts:,} count(s) and {self.verdicts:,} verdict(s)"
        )


def work_on(images: QuerySet[Image]) -> Work:
    judgements = Judgement.objects.filter(image__in=images)
    given = judgements.values_list("verdicts", flat=True)
    ruled = images.exclude(rulings={}).values_list("rulings", flat=True)
    return Work(
        images=images.count(),
        outlined=images.filter(outlines_version__gt=0).count(),
        counts=judgements.exclude(atb=None).count() + images.exclude(given_atb=None, ruled_atb=None).count(),
        verdicts=sum(map(len, given.iterator())) + sum(map(len, ruled.iterator())),
    )


def delete_image(image: Image) -> None:
    with writing(image.dataset):
        contributions.forget(image)
        image.delete()
    picture_files.discard_unused([image.sha256])


def delete_dataset(dataset: Dataset) -> None:
    """It is hidden at once, and its name is free. What is not removed in a moment is left to a worker."""
    with writing(dataset):
        job = running.start(REMOVING, dataset)
        for people in dataset.memberships, dataset.invitations:
            people.all().delete()
        Dataset.objects.filter(pk=dataset.pk).update(slug=f"{DELETED_PREFIX}{dataset.pk}")
    running.run_here(job, running.STEP_SECONDS)


def _remove(job: Job) -> Steps:
    """In transactions so short that nobody who judges another dataset notices them."""
    dataset = job.dataset
    _remove_with_files(dataset.jobs.exclude(pk=job.pk), "file")
    done, total = 0, dataset.images.count()
    submissions = Submission.unfiltered.filter(method__dataset=dataset)
    blocks = submissions.aggregate(all=Sum("blocks", default=0))["all"]
    # An image and its history take as long to delete as ten rows of detections, and twenty blocks as one.
    batch_size = math.ceil(_ROWS_AT_ONCE / (10 + submissions.count() + blocks / 20 / max(total, 1)))
    while batch := dict(dataset.images.order_by("pk").values_list("pk", "sha256")[:batch_size]):
        Image.objects.filter(pk__in=batch).only("pk").delete()
        picture_files.discard_unused(batch.values())
        done += len(batch)
        yield Progress(done, total)
    _remove_with_files(submissions, "original")
    Dataset.unfiltered.filter(pk=dataset.pk).delete()
    transaction.on_commit(empty_sqlite_log)


def _remove_with_files(rows: QuerySet[Any], field: str) -> None:
    for pk, name in list(rows.values_list("pk", field)):
        rows.filter(pk=pk).delete()
        if name:
            default_storage.delete(name)


REMOVING = Kind("removing", "Deleting the dataset", _remove)
