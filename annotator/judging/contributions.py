"""Running totals of each person's work and of their agreement, so that Progress need not read every answer.

Each change to an image's answers adds the difference that it makes. Call these within `writing`.
"""

from collections.abc import Sequence
from itertools import groupby
from operator import attrgetter, itemgetter

import numpy as np
from django.apps import apps
from django.apps.registry import Apps
from django.db.models import QuerySet

from annotator.judging import agreement
from annotator.judging.effort import Effort, effort_in
from annotator.models import AgreementSums, Change, Contribution, Dataset, Image
from annotator.shapes import Floats


def note_entries(dataset: Dataset, earlier: Sequence[Change], new: Sequence[Change]) -> None:
    """After one person has added entries to an image's history. `earlier` are those they had there."""
    total = _contribution_of(dataset, new[0].author)
    _add(total, earlier, -1)
    _add(total, [*earlier, *new])
    total.save()


def note_agreement(dataset: Dataset, difference: Floats) -> None:
    if difference.any():
        sums = (agreement_in(dataset) + difference).tolist()
        AgreementSums.objects.update_or_create(dataset=dataset, defaults={"sums": sums})


def agreement_in(dataset: Dataset) -> Floats:
    stored = AgreementSums.objects.filter(dataset=dataset).first()
    return np.array(stored.sums) if stored else agreement.sums()


def agreement_on(images: QuerySet[Image]) -> Floats:
    """Added up afresh."""
    rows = images.exclude(coincidences=[]).order_by("pk").values_list("pk", "coincidences", "judgements__atb")
    total = agreement.sums()
    for (_, coincidences), people in groupby(rows.iterator(), itemgetter(0, 1)):
        total += agreement.sums(coincidences, map(itemgetter(2), people))
    return total


def forget(image: Image) -> None:
    """Take out an image that is about to be deleted."""
    dataset = image.dataset
    note_agreement(dataset, -agreement_on(dataset.images.filter(pk=image.pk)))
    for author, entries in groupby(image.changes.order_by("author", "pk"), attrgetter("author")):
        total = _contribution_of(dataset, author)
        _add(total, list(entries), -1)
        total.save()


def recount(dataset: Dataset, registry: Apps = apps) -> None:
    """Add everything up afresh, for answers that no save has counted. A migration passes its own models."""
    change, contribution, sums = (
        registry.get_model("annotator", name) for name in ("Change", "Contribution", "AgreementSums")
    )
    history = change.objects.filter(image__dataset=dataset).order_by("image", "author", "pk")
    totals: dict[str, Contribution] = {}
    for (_, author), entries in groupby(history.iterator(), attrgetter("image_id", "author")):
        if author not in totals:
            totals[author] = contribution(dataset=dataset, author=author)
        _add(totals[author], list(entries))
    dataset.contributions.all().delete()
    contribution.objects.bulk_create(totals.values())
    sums.objects.update_or_create(
        dataset=dataset, defaults={"sums": agreement_on(dataset.images.all()).tolist()}
    )


def _contribution_of(dataset: Dataset, author: str) -> Contribution:
    for found in Contribution.objects.filter(dataset_id=dataset.pk, author=author):
        return found
    return Contribution(dataset=dataset, author=author)


def _add(total: Contribution, entries: Sequence[Change], times: int = 1) -> None:
    """Add one person's effort on one image."""
    for name, value in zip(Effort._fields, effort_in(entries), strict=True):
        setattr(total, name, getattr(total, name) + times * value)
    answered = [
        entry.created_at
        for entry in entries
        if entry.kind != Change.Kind.RULING and (entry.verdicts or entry.atb is not None)
    ]
    total.last_answer_at = max(filter(None, [total.last_answer_at, *answered]), default=None)
