"""Storing ground truth and counts that were read from files."""

from collections.abc import Iterator
from contextlib import contextmanager

from django.db import transaction

from annotator.models import Image
from annotator.reading import GivenCounts, Reading
from annotator.transactions import update_all, writing
from annotator.truth import storing
from annotator.uploads.catalogue import Catalogue
from annotator.uploads.parts import in_parts


def load_truth(catalogue: Catalogue, reading: Reading, author: str, *, dry_run: bool = False) -> list[str]:
    """Replace the outlines of the images that the files speak of. Returns warnings about typed counts."""
    warnings, present = [], reading.present.tolist()
    with _storing(catalogue, dry_run):
        ids = catalogue.ids()
        if reading.coco_ids:
            _set_coco_ids(catalogue, {ids[index]: coco_id for index, coco_id in reading.coco_ids.items()})
        for first, part in in_parts(reading.shapes):
            outlines = {ids[index]: own for index, own in enumerate(part.to_lists(), first) if present[index]}
            warnings += storing.set_truth(catalogue.dataset, outlines, author)
    return warnings


def load_counts(
    catalogue: Catalogue, counts: GivenCounts, author: str, *, dry_run: bool = False
) -> list[str]:
    """Returns warnings about typed counts."""
    with _storing(catalogue, dry_run):
        ids = catalogue.ids()
        by_id = {ids[index]: count for index, count in counts.counts.items()}
        return storing.set_counts(catalogue.dataset, by_id, author)


@contextmanager
def _storing(catalogue: Catalogue, dry_run: bool) -> Iterator[None]:
    """A dry run does the same work and takes it back, so that its warnings are the real ones."""
    with writing(catalogue.dataset):
        yield
        if dry_run:
            transaction.set_rollback(True)


def _set_coco_ids(catalogue: Catalogue, coco_ids: dict[int, int]) -> None:
    # COCO files number their images afresh, so an id from an earlier file may now mean another image.
    taken = set(coco_ids.values())
    earlier = catalogue.dataset.images.exclude(coco_id=None).values_list("pk", "coco_id")
    changes: dict[int, int | None] = {pk: None for pk, coco_id in earlier if coco_id in taken}
    changes.update(coco_ids)
    images = [Image(pk=pk, coco_id=coco_id) for pk, coco_id in changes.items()]
    update_all(images, ["coco_id"])
