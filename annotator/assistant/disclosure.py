"""Finding out how a study was judged: with which model's help, and how attentively."""

from django.db.models import Sum

from annotator.assistant.assistance import Assistance
from annotator.models import Dataset


def assistance_in(dataset: Dataset) -> Assistance | None:
    """None if there were neither proposals nor checks."""
    standing = dataset.contributions.filter(images__gt=0)
    assisted = list(standing.exclude(assistant=""))
    people = dataset.attention.filter(annotator__username__in=standing.values("author"))
    passed, missed = people.aggregate(
        passed=Sum("passed", default=0), missed=Sum("missed", default=0)
    ).values()
    if not (assisted or passed or missed):
        return None
    suggested = sum(each.suggested for each in assisted)
    return Assistance(
        models=sorted({each.assistant for each in assisted}),
        changed=sum(each.changed for each in assisted) / suggested if suggested else None,
        checks=passed + missed,
        checks_passed=passed / (passed + missed) if passed + missed else None,
    )
