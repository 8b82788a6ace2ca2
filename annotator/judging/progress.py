"""How far the judging of a dataset has come."""

from collections import defaultdict
from datetime import datetime

import msgspec
from django.db.models import Count, Max, Q, QuerySet, Sum
from django.db.models.functions import Coalesce

from annotator.judging import agreement, summaries
from annotator.models import Change, Dataset, Judgement


class Pace(msgspec.Struct):
    """One person's work. `changed` is the share of suggestions that they did not accept."""

    name: str
    images: int
    verdicts: int
    seconds: float | None
    seconds_per_image: float | None
    changed: float | None
    last_seen: datetime


class Progress(msgspec.Struct):
    """Excluded images are left out. A question for three people counts three times in what is left."""

    images: int
    finished: int
    disputed: int
    verdicts_left: int
    counts_left: int
    seconds_left: float | None
    verdict_alpha: float | None
    count_alpha: float | None
    annotators: list[Pace]


def progress_of(dataset: Dataset) -> Progress:
    images = dataset.images.active()
    summaries.catch_up(dataset, images)
    totals = images.aggregate(
        images=Count("pk"),
        finished=Count("pk", filter=Q(seats=0, disputes=0)),
        disputed=Count("pk", filter=Q(disputes__gt=0)),
        verdicts_left=Coalesce(Sum("waiting"), 0),
        counts_left=Coalesce(Sum("counts_waiting"), 0),
    )
    changes = Change.objects.filter(image__dataset=dataset).exclude(kind=Change.Kind.RULING)
    timed = changes.exclude(seconds=None).aggregate(seconds=Sum("seconds"), answers=Sum("answers"))
    left = totals["verdicts_left"] + totals["counts_left"]

    counts = defaultdict(list)
    typed = Judgement.objects.filter(image__in=images).exclude(atb=None)
    for image, count in typed.values_list("image", "atb"):
        counts[image].append(count or 0)
    return Progress(
        **totals,
        seconds_left=_ratio(timed["seconds"] and timed["seconds"] * left, timed["answers"]),
        verdict_alpha=agreement.verdict_alpha(
            images.exclude(coincidences=[]).values_list("coincidences", flat=True)
        ),
        count_alpha=agreement.interval_alpha(counts.values()),
        annotators=_paces(changes),
    )


def _paces(changes: QuerySet[Change]) -> list[Pace]:
    people = (
        changes.filter(answers__gt=0)
        .values("author")
        .annotate(
            images=Count("image", distinct=True),
            timed_images=Count("image", distinct=True, filter=Q(seconds__isnull=False)),
            given=Sum("answers") - Count("atb"),
            time=Sum("seconds"),
            changed=Sum("corrected"),
            suggested=Sum("accepted") + Sum("corrected"),
            last_seen=Max("created_at"),
        )
        .order_by("-given", "author")
    )
    return [
        Pace(
            name=person["author"],
            images=person["images"],
            verdicts=person["given"],
            seconds=person["time"],
            seconds_per_image=_ratio(person["time"], person["timed_images"]),
            changed=_ratio(person["changed"], person["suggested"]),
            last_seen=person["last_seen"],
        )
        for person in people
    ]


def _ratio(part: float | None, whole: int | None) -> float | None:
    return part / whole if part is not None and whole else None
