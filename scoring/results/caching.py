"""Remembering answers for as long as their dataset stays the same."""

import hashlib
from collections.abc import Callable
from functools import wraps
from typing import TypeVar, TypeVarTuple

from django.core.cache import cache

from annotator.models import Dataset

Arguments = TypeVarTuple("Arguments")
T = TypeVar("T")


def until_changed(compute: Callable[[Dataset, *Arguments], T]) -> Callable[[Dataset, *Arguments], T]:
    """Cache a function of a freshly read dataset. The `repr` of its other arguments must tell them apart."""

    @wraps(compute)
    def remembered(dataset: Dataset, /, *args: *Arguments) -> T:
        key = f"{compute.__name__}:{dataset.cache_key}:{hashlib.sha256(repr(args).encode()).hexdigest()}"
        kept: tuple[int, T] | None = cache.get(key)
        if kept is None or kept[0] != dataset.revision:
            kept = dataset.revision, compute(dataset, *args)
            cache.set(key, kept, timeout=None)
        return kept[1]

    return remembered
