"""Storing changes to images, so that whatever is cached about them is seen to be out of date."""

from collections.abc import Sequence

from annotator.models import Dataset, Image
from annotator.rows import update_all


def store_changes(dataset: Dataset, images: Sequence[Image], fields: Sequence[str]) -> None:
    """Store these fields. Every change that bears on an image's scores comes here, within `writing`."""
    for image in images:
        image.revision = dataset.revision
    update_all(images, [*fields, "revision"])
