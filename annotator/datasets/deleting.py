"""Deleting images and datasets, and saying beforehand what would go with them."""

from dataclasses import dataclass

from django.core.files.storage import default_storage
from django.db.models import QuerySet

from annotator.images import picture_files
from annotator.models import Dataset, Image, Judgement, Submission
from annotator.transactions import writing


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
