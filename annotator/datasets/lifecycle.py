"""Creating, changing and deleting datasets, and taking images out of them."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from django.contrib.auth.models import User
from django.core.files.storage import default_storage
from django.db import IntegrityError, transaction
from django.db.models import F, QuerySet

from annotator.errors import Conflict
from annotator.judging import truth
from annotator.models import Dataset, Image, Judgement, Membership, Role, Submission
from annotator.transactions import writing
from annotator.uploads import picture_files

SETTINGS = ["name", "description", "guidelines", "public", "annotators_per_image"]


def create_dataset(manager: User, fields: Mapping[str, Any]) -> Dataset:
    try:
        with transaction.atomic():
            dataset = Dataset.objects.create(**fields)
            Membership.objects.create(dataset=dataset, user=manager, role=Role.MANAGER)
    except IntegrityError:
        raise Conflict(f"slug: {fields['slug']} is taken. Choose another.") from None
    return dataset


def change_settings(dataset: Dataset, settings: Mapping[str, Any]) -> None:
    with writing(dataset):
        panel = dataset.annotators_per_image
        for name, value in settings.items():
            setattr(dataset, name, value)
        dataset.save(update_fields=settings)
        if dataset.annotators_per_image != panel:
            truth.apply_panel(dataset)


def exclude_image(image: Image, *, excluded: bool) -> None:
    """An excluded image keeps its verdicts, but is neither handed out nor scored."""
    with writing(image.dataset):
        Image.objects.filter(pk=image.pk).update(excluded=excluded, revision=F("revision") + 1)
    image.excluded = excluded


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
        image.delete()
    picture_files.discard_unused([image.sha256])


def delete_dataset(dataset: Dataset) -> None:
    with writing(dataset):
        pictures = list(dataset.images.values_list("sha256", flat=True))
        uploads = Submission.objects.filter(method__dataset=dataset).exclude(original="")
        originals = list(uploads.values_list("original", flat=True))
        dataset.delete()
    picture_files.discard_unused(pictures)
    for name in originals:
        default_storage.delete(name)
