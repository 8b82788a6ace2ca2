"""What a manager should look at, and the evidence for deciding it."""

from collections import defaultdict
from dataclasses import dataclass
from datetime import datetime

from django.db.models import Count, Exists, OuterRef, Q, QuerySet

from annotator.judging.cases import Case, answers_in
from annotator.models import Dataset, EarlierOutlines, Flag, Image, Judgement
from annotator.transactions import writing
from annotator.verdicts import Verdict


@dataclass(frozen=True)
class Concern:
    title: str
    explanation: str
    condition: Q


_EARLIER_TRUTH = EarlierOutlines.objects.filter(image=OuterRef("pk"), complete=True)
CONCERNS = {
    "disputes": Concern(
        "Disputes",
        "Everybody has answered, and there is no majority. These images stay unfinished until you decide.",
        Q(disputes__gt=0),
    ),
    "flags": Concern(
        "Flags",
        "Annotators left a comment on these images.",
        Q(Exists(Flag.objects.filter(image=OuterRef("pk"), resolved=False))),
    ),
    "overcounted": Concern(
        "More TDBs than ATB",
        "A method has more true blocks than the image has texts: it split a line, or the count is wrong.",
        Q(overcounts__gt=0),
    ),
    "strays": Concern(
        "Text the truth may lack",
        "People saw text in a block that lies on no outline.",
        Q(strays__gt=0),
    ),
    "redrawn": Concern(
        "Changed truth",
        "Somebody edited complete outlines that were loaded, or that another person drew.",
        Q(
            Exists(_EARLIER_TRUTH),
            ~Exists(
                _EARLIER_TRUTH.filter(outlines=OuterRef("outlines"), complete=OuterRef("outlines_complete"))
            ),
            outlined_by__isnull=False,
        ),
    ),
    "skipped": Concern(
        "Skipped",
        "Somebody passed over these images, and they are still unfinished.",
        Q(seats__gt=0) & Q(Exists(Judgement.objects.filter(image=OuterRef("pk"), skipped=True))),
    ),
}


def images_with(dataset: Dataset, concern: Concern) -> QuerySet[Image]:
    return dataset.images.active().filter(concern.condition).order_by("name")


def count_concerns(dataset: Dataset) -> dict[str, int]:
    # The underscore keeps the totals apart from the columns of the same name.
    totals = {f"{name}_": Count("pk", filter=concern.condition) for name, concern in CONCERNS.items()}
    counts = dataset.images.active().aggregate(**totals)
    return {name: counts[f"{name}_"] for name in CONCERNS}


def image_after(image: Image, concern: Concern) -> Image | None:
    """The next on that list, or the first one after the last."""
    others = images_with(image.dataset, concern).exclude(pk=image.pk)
    return others.filter(name__gt=image.name).first() or others.first()


@dataclass(frozen=True)
class Event:
    """One answer to one question. `value` is None where the answer was withdrawn."""

    author: str
    kind: str
    value: Verdict | int | None
    suggestion: Verdict | None
    at: datetime


def history_of(case: Case) -> dict[str, list[Event]]:
    """By question, oldest first."""
    history = defaultdict(list)
    for change in case.image.changes.all():
        for question, value in (answers_in(change) | dict.fromkeys(change.withdrawn)).items():
            suggestion = change.suggestions.get(question)
            history[question].append(Event(change.author, change.kind, value, suggestion, change.created_at))
    return history


def resolve_flag(image: Image, flag_id: int) -> None:
    with writing(image.dataset, changes_scores=False):
        image.flags.filter(pk=flag_id).update(resolved=True)
