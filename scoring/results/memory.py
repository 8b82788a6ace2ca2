"""Remembering answers for as long as their dataset stays the same."""

from collections.abc import Callable
from functools import lru_cache, wraps
from typing import Any, TypeVar, TypeVarTuple

from annotator.models import Dataset

Arguments = TypeVarTuple("Arguments")
T = TypeVar("T")


def until_changed(compute: Callable[[Dataset, *Arguments], T]) -> Callable[[Dataset, *Arguments], T]:
    """Cache a function of a freshly read dataset, in this process. Callers must not change its result."""

    @lru_cache(maxsize=32)
    def cached(dataset: Dataset, state: object, *args: Any) -> T:
        return compute(dataset, *args)

    @wraps(compute)
    def remembered(dataset: Dataset, /, *args: *Arguments) -> T:
        # A database that is emptied and filled again reuses ids, but not times of creation.
        return cached(dataset, (dataset.created_at, dataset.revision), *args)

    return remembered
