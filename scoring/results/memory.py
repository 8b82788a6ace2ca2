"""Remembering answers for as long as their dataset stays the same."""

from collections.abc import Callable
from functools import lru_cache, wraps
from typing import Any, Concatenate, ParamSpec, TypeVar

from annotator.models import Dataset

P = ParamSpec("P")
T = TypeVar("T")


def until_changed(compute: Callable[Concatenate[Dataset, P], T]) -> Callable[Concatenate[Dataset, P], T]:
    """Cache a function of a freshly read dataset, in this process. Callers must not change what it returns."""

    @lru_cache(maxsize=32)
    def cached(dataset: Dataset, state: object, *args: Any, **kwargs: Any) -> T:
        return compute(dataset, *args, **kwargs)

    @wraps(compute)
    def remembered(dataset: Dataset, /, *args: P.args, **kwargs: P.kwargs) -> T:
        # A database that is emptied and filled again reuses ids, but not times of creation.
        return cached(dataset, (dataset.created_at, dataset.revision), *args, **kwargs)

    return remembered
