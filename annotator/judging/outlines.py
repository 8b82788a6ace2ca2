"""Outlines drawn in the browser."""

from typing import Annotated

import msgspec
from django.contrib.auth.models import User

from annotator import limits
from annotator.access import Access, Visit
from annotator.errors import Conflict
from annotator.judging import survey
from annotator.judging.cases import Case, load_case, load_cases
from annotator.models import Image
from annotator.shapes import Shape
from annotator.structs import NO_NUL, Coordinates
from annotator.transactions import writing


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
        if (shapes, edit.complete) == (image.outlines, image.outlines_complete):
            return
        if edit.version != image.outlines_version:
            raise Conflict(
                "Somebody has changed these outlines since you opened the image. Load theirs first."
            )
        put_outlines(image, shapes, complete=edit.complete, drawn_by=visit.user)
        image.save()
        survey.survey(load_cases(visit.dataset, [image]))


def put_outlines(image: Image, shapes: list[Shape], *, complete: bool, drawn_by: User | None) -> None:
    image.outlines, image.outlines_complete, image.outlined_by = shapes, complete, drawn_by
    image.outlines_version += 1
    image.revision += 1
