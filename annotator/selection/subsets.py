"""A dataset's subsets: the images with a tag, and those whose texts are horizontal or not."""

from typing import NamedTuple

import numpy as np
from django.core.cache import cache

from annotator.images.listing import ImageList
from annotator.judging import stored
from annotator.models import Dataset
from annotator.selection import tags, texts
from annotator.selection.names import NON_HORIZONTAL, subset_named, subset_names
from annotator.shapes import Bools, Ints, Shapes, places_in


class Subsets:
    def __init__(self, dataset: Dataset, images: ImageList) -> None:
        self.dataset, self.images = dataset, images
        self.tags = list(tags.tags_in(dataset).values_list("name", flat=True))
        self.names = subset_names(self.tags, has_shapes=bool((_has_shapes(images) & images.included).any()))

    def members(self, name: str) -> Bools:
        """For each of the images, whether it is in that subset. An unknown name is refused."""
        name = subset_named(name, self.names)
        if not name:
            return np.ones(len(self.images.ids), np.bool_)
        if name in self.tags:
            return np.isin(self.images.ids, tags.images_tagged(self.dataset, name))
        is_member: Bools = _leaning(self.dataset, self.images) == (name == NON_HORIZONTAL)
        return is_member & _has_shapes(self.images)


def _has_shapes(images: ImageList) -> Bools:
    """The images for which `_shapes` knows all the texts."""
    return images.outlined


def _shapes(dataset: Dataset, image_ids: list[int]) -> tuple[list[int], Shapes]:
    """Those of the images that still exist, and their texts."""
    records = stored.load_records(dataset, image_ids, answers=False)
    return list(records.places), records.outlines


class _Measured(NamedTuple):
    ids: Ints
    revisions: Ints
    is_leaning: Bools


def _leaning(dataset: Dataset, images: ImageList) -> Bools:
    """Which images have a text that is not horizontal. Each is measured again only when it changes."""
    key = f"leaning:{dataset.cache_key}"
    kept: _Measured | None = cache.get(key)
    is_leaning, is_stale = np.zeros(len(images.ids), np.bool_), _has_shapes(images).copy()
    if kept and np.array_equal(kept.ids, images.ids):
        is_leaning = kept.is_leaning
        is_stale &= kept.revisions != images.revisions
    if is_stale.any():
        leaning_ids = []
        for some in stored.in_batches(dataset, sorted(images.ids[is_stale].tolist())):
            ids, shapes = _shapes(dataset, list(some))
            leaning_ids.append(np.array(ids, np.int64)[texts.has_leaning_text(shapes)])
        is_leaning[is_stale] = False
        is_leaning[places_in(images.ids, np.concatenate(leaning_ids))] = True
        cache.set(key, _Measured(images.ids, images.revisions, is_leaning), timeout=None)
    return is_leaning
