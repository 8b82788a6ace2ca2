"""How far the judging of a dataset has come."""

from datetime import datetime

import msgspec
from django.db.models import Count, Q, Sum
from django.db.models.functions import Coalesce

from annotator.judging import agreement, contributions, summaries
from annotator.models import Contribution, Dataset, Image


class Pace(msgspec.Struct):
    """One person's answers as they now stand. `changed` is the share that differ from their suggestions."""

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
    people = list(dataset.contributions.exclude(last_answer_at=None).order_by("-verdicts", "author"))
    seconds, answers = sum(each.seconds for each in people), sum(each.timed_answers for each in people)
    excluded = Image.objects.filter(pk__in=dataset.images.filter(excluded=True))  # So that the index is used.
    agreed = contributions.agreement_in(dataset) - contributions.agreement_on(excluded)
    verdict_alpha, count_alpha = agreement.alphas(agreed)
    return Progress(
        **totals,
        seconds_left=_ratio(seconds * (totals["verdicts_left"] + totals["counts_left"]), answers),
        verdict_alpha=verdict_alpha,
        count_alpha=count_alpha,
        annotators=list(map(_pace, people)),
    )


def _pace(person: Contribution) -> Pace:
    seconds = round(person.seconds, 6)  # Adding and taking away leaves crumbs.
    return Pace(
        name=person.author,
        images=person.images,
        verdicts=person.verdicts,
        seconds=seconds or None,
        seconds_per_image=_ratio(seconds, person.timed_images),
        changed=_ratio(person.changed, person.suggested),
        last_seen=person.last_answer_at,  # type: ignore[arg-type]
    )


def _ratio(part: float, whole: int) -> float | None:
    return part / whole if whole else None
