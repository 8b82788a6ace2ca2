"""Changing an image's outlines, and keeping those that are replaced."""

from collections.abc import Iterable
from typing import Annotated

import msgspec
from django.contrib.auth.models import User
from django.shortcuts import get_object_or_404

from annotator import limits
from annotator.access import Access, Visit
from annotator.errors import Conflict
from annotator.images.changes import store_changes
from annotator.judging import summaries
from annotator.judging.cases import Case, case_of, load_case
from annotator.models import Dataset, EarlierOutlines, Image
from annotator.shapes import Shape
from annotator.transactions import writing
from annotator.web.structs import NO_NUL, Coordinates

OUTLINE_FIELDS = ["outlines", "outlines_complete", "outlines_version", "outlined_by"]


class Outline(msgspec.Struct, omit_defaults=True):
    points: Annotated[list[Coordinates], msgspec.Meta(min_length=3, max_length=limits.POINTS)]
    ignore: bool = False
    text: Annotated[str, msgspec.Meta(max_length=10_000, pattern=NO_NUL)] = ""


class Outlines(msgspec.Struct):
    """An image's outlines. They count only once complete. An edit names the version that it began from."""

    version: int
    shapes: Annotated[list[Outline], msgspec.Meta(max_length=limits.BLOCKS_PER_IMAGE)]
    complete: bool = False


def may_see_outlines(visit: Visit, case: Case) -> bool:
    """Where several people judge, another's unfinished drawing would give away their open answers."""
    image = case.image
    is_anothers_draft = (
        image.outlines and not image.outlines_complete and image.outlined_by_id != visit.user.pk
    )
    return not (is_anothers_draft and case.panel > 1 and case.wanted) or visit.allows(Access.MANAGE)


def save_outlines(visit: Visit, image_id: int, edit: Outlines) -> None:
    shapes = [Shape(outline.points, text=outline.text, ignore=outline.ignore) for outline in edit.shapes]
    with writing(visit.dataset):
        case = load_case(visit.dataset, image_id)
        image = case.image
        if not may_see_outlines(visit, case):
            raise Conflict("Somebody else is outlining this image. Their outlines show once it is settled.")
        if has_outlines(image, shapes, complete=edit.complete):
            return
        if edit.version != image.outlines_version:
            raise Conflict(
                "Somebody has changed these outlines since you opened the image. Load theirs first."
            )
        # The page saves after every stroke, so a run of one person's edits is kept as one version.
        if image.outlined_by_id != visit.user.pk:
            keep_outlines([image], visit.user.username)
        put_outlines(image, shapes, complete=edit.complete, drawn_by=visit.user)
        _store(visit.dataset, image)


def restore_outlines(visit: Visit, image_id: int, earlier_id: int) -> None:
    with writing(visit.dataset):
        image = get_object_or_404(visit.dataset.images, pk=image_id)
        earlier = get_object_or_404(image.earlier_outlines, pk=earlier_id)
        if not has_outlines(image, earlier.outlines, complete=earlier.complete):
            keep_outlines([image], visit.user.username)
            put_outlines(image, earlier.outlines, complete=earlier.complete, drawn_by=earlier.outlined_by)
            _store(visit.dataset, image)


def has_outlines(image: Image, shapes: list[Shape], *, complete: bool) -> bool:
    return (image.outlines, image.outlines_complete) == (shapes, complete)


def keep_outlines(images: Iterable[Image], replaced_by: str) -> None:
    """Add to these images' history the outlines that are about to be replaced."""
    EarlierOutlines.objects.bulk_create(
        EarlierOutlines(
            image=image,
            outlines=image.outlines,
            complete=image.outlines_complete,
            outlined_by_id=image.outlined_by_id,
            replaced_by=replaced_by,
        )
        for image in images
        if image.outlines or image.outlines_complete
    )


def put_outlines(image: Image, shapes: list[Shape] | bytes, *, complete: bool, drawn_by: User | None) -> None:
    image.outlines, image.outlines_complete, image.outlined_by = shapes, complete, drawn_by
    image.outlines_version += 1


def _store(dataset: Dataset, image: Image) -> None:
    store_changes(dataset, [image], OUTLINE_FIELDS)
    summaries.refresh(dataset, case_of(dataset, image))
