"""All of a dataset's images as arrays, which is how their counts are kept. It is cached between requests."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from django.core.cache import cache
from django.db.models import Count, Max, QuerySet
from numpy.typing import NDArray

from annotator.models import Dataset, Image
from annotator.models.images import ACTIVE
from annotator.shapes import Bools, Ints, places_in


@dataclass
class ImageList:
    """By name, sorted here: databases sort text in different ways, and the order decides the resamples."""

    as_of: int  # It shows at least the changes up to this revision of the dataset.
    names: NDArray[np.object_]
    ids: Ints
    revisions: Ints
    outline_versions: Ints
    outlined: Bools  # The outlines are complete.
    active: Bools


def image_list(dataset: Dataset) -> ImageList:
    key = f"images:{dataset.cache_key}"
    listed: ImageList | None = cache.get(key)
    if listed is None or listed.as_of < dataset.revision:
        listed = (listed and _updated(listed, dataset)) or _read(dataset)
        cache.set(key, listed, timeout=None)
    return listed


def _read(dataset: Dataset) -> ImageList:
    return ImageList(dataset.revision, *_columns(dataset.images.all()))


def _updated(listed: ImageList, dataset: Dataset) -> ImageList | None:
    """None if images have come or gone."""
    _, ids, *changed = _columns(dataset.images.filter(revision__gt=listed.as_of))
    now = dataset.images.aggregate(count=Count("pk"), last=Max("pk", default=0))
    places = places_in(listed.ids, ids)
    if (now["count"], now["last"]) != (len(listed.ids), listed.ids.max(initial=0)) or (places < 0).any():
        return None
    (
        listed.revisions[places],
        listed.outline_versions[places],
        listed.outlined[places],
        listed.active[places],
    ) = changed
    listed.as_of = dataset.revision
    return listed


def _columns(images: QuerySet[Image]) -> list[NDArray[Any]]:
    stored = "name", "pk", "revision", "outlines_version", "outlines_complete"
    rows = sorted(images.annotate(is_active=ACTIVE).values_list(*stored, "is_active"))
    kinds = np.object_, np.int64, np.int64, np.int64, np.bool_, np.bool_
    columns = zip(*rows, strict=True) if rows else [()] * len(kinds)
    return [np.array(column, kind) for column, kind in zip(columns, kinds, strict=True)]
