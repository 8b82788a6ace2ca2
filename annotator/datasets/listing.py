"""The datasets that somebody can open."""

from django.contrib.auth.models import AnonymousUser, User
from django.db.models import Count, Model, OuterRef, Q, QuerySet, Subquery
from django.db.models.functions import Coalesce

from annotator.access import with_role
from annotator.models import Dataset, Image, Method


def datasets_for(caller: User | AnonymousUser) -> QuerySet[Dataset]:
    """Their own and the public ones, each with `role`, `image_count` and `method_count`."""
    return (
        with_role(caller)
        .filter(Q(role__isnull=False) | Q(public=True))
        .annotate(image_count=_count(Image), method_count=_count(Method))
    )


def _count(model: type[Model]) -> Coalesce:
    rows = model._default_manager.filter(dataset=OuterRef("pk")).values("dataset")
    return Coalesce(Subquery(rows.annotate(count=Count("pk")).values("count")), 0)
