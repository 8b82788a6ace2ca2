"""Running totals of each person's work and of their agreement, so that Progress need not read every answer.

Each change to an image's answers adds the difference that it makes. Call these within `writing`.
"""

from collections.abc import Iterable, Sequence
from datetime import datetime
from itertools import groupby
from operator import attrgetter, itemgetter, neg, sub

import numpy as np
from django.apps import apps
from django.apps.registry import Apps
from django.db import connection
from django.db.models import QuerySet

from annotator.judging import agreement
from annotator.judging.cases import answers_in
from annotator.judging.effort import Effort, effort_in
from annotator.models import AgreementSums, Change, Contribution, Dataset, Image
from annotator.shapes import Floats

_TABLE = Contribution._meta.db_table
# By hand, since the ORM would spend a tenth of a save's time on it.
_ADD = """
    INSERT INTO {table} (dataset_id, author, last_answer_at, {columns}) VALUES (%s, %s, %s, {blanks})
    ON CONFLICT (dataset_id, author) DO UPDATE
    SET last_answer_at = COALESCE(excluded.last_answer_at, {table}.last_answer_at), {sums}
""".format(
    table=_TABLE,
    columns=", ".join(Effort._fields),
    blanks=", ".join(["%s"] * len(Effort._fields)),
    sums=", ".join(f"{name} = {_TABLE}.{name} + excluded.{name}" for name in Effort._fields),
)


def note_entries(dataset: Dataset, earlier: Sequence[Change], new: Sequence[Change]) -> None:
    """After one person has added entries to an image's history. `earlier` are those they had there."""
    _add(dataset, new[0].author, map(sub, effort_in([*earlier, *new]), effort_in(earlier)), _last_answer(new))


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
        _add(dataset, author, map(neg, effort_in(entries)))


def recount(dataset: Dataset, registry: Apps = apps) -> None:
    """Add everything up afresh, for answers that no save has counted. A migration passes its own models."""
    dataset.contributions.all().delete()
    history = registry.get_model("annotator", "Change").objects.filter(image__dataset=dataset)
    for author, own in groupby(history.order_by("author", "image", "pk").iterator(), attrgetter("author")):
        efforts, times = [], []
        for _, entries in groupby(own, attrgetter("image_id")):
            efforts.append(effort_in(on_image := list(entries)))
            times.append(_last_answer(on_image))
        _add(dataset, author, map(sum, zip(*efforts, strict=True)), max(filter(None, times), default=None))
    registry.get_model("annotator", "AgreementSums").objects.update_or_create(
        dataset=dataset, defaults={"sums": agreement_on(dataset.images.all()).tolist()}
    )


def _add(dataset: Dataset, author: str, effort: Iterable[float], answered_at: datetime | None = None) -> None:
    with connection.cursor() as cursor:
        cursor.execute(
            _ADD, [dataset.pk, author, connection.ops.adapt_datetimefield_value(answered_at), *effort]
        )


def _last_answer(entries: Sequence[Change]) -> datetime | None:
    answers = (entry for entry in entries if entry.kind != Change.Kind.RULING and answers_in(entry))
    return max((entry.created_at for entry in answers), default=None)
