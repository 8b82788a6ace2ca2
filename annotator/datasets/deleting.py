"""Deleting images and datasets, and saying beforehand what would go with them."""

import math
import time
from dataclasses import dataclass
from typing import Any

from django.core.files.storage import default_storage
from django.db import transaction
from django.db.models import QuerySet

from annotator.images import picture_files
from annotator.jobs import running
from annotator.jobs.kinds import Kind, Progress, Steps
from annotator.jobs.models import Job
from annotator.judging import contributions
from annotator.models import Dataset, Image, Judgement, Submission
from annotator.models.datasets import DELETED_PREFIX
from annotator.transactions import empty_sqlite_log, writing

_FIRST_BATCH, _LARGEST_BATCH, _BATCH_SECONDS = 10, 900, 0.03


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
    done, total, batch_size = 0, dataset.images.count(), _FIRST_BATCH
    while batch := dict(dataset.images.order_by("pk").values_list("pk", "sha256")[:batch_size]):
        with transaction.atomic():
            start = time.perf_counter()
            Image.objects.filter(pk__in=batch).only("pk").delete()
            # An image may have the blocks of no method, or of hundreds.
            fitting = math.ceil(len(batch) * _BATCH_SECONDS / (time.perf_counter() - start))
        batch_size = min(fitting, 2 * batch_size, _LARGEST_BATCH)
        picture_files.discard_unused(batch.values())
        done += len(batch)
        yield Progress(done, total)
    _remove_with_files(Submission.unfiltered.filter(method__dataset=dataset), "original")
    Dataset.unfiltered.filter(pk=dataset.pk).delete()
    transaction.on_commit(empty_sqlite_log)


def _remove_with_files(rows: QuerySet[Any], field: str) -> None:
    for pk, name in list(rows.values_list("pk", field)):
        rows.filter(pk=pk).delete()
        if name:
            default_storage.delete(name)


REMOVING = Kind("removing", "Deleting the dataset", _remove)
