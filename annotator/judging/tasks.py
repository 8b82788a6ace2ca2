"""What an annotator is shown. Nothing here may tell which method made a block."""

import msgspec
import numpy as np

from annotator import geometry, suggestions, verdicts
from annotator.access import Visit
from annotator.judging.cases import COUNT, Case, replaced_blocks
from annotator.judging.drawings import ShownOutlines, outlines_shown
from annotator.judging.queue import Assignment
from annotator.models import Judgement
from annotator.shapes import Floats, Point, Shapes
from annotator.truth.outlines import Outline, Outlines
from annotator.verdicts import Verdict

ROWS = 8  # Blocks are read from left to right in this many strips of the picture.


class Block(msgspec.Struct):
    """`verdict` is the caller's own, and `ruling` a manager's decision, which counts in its place.

    `rectangle` is the smallest one around it: centre x and y, long side, short side, angle in radians.
    """

    id: str
    points: list[Point]
    suggestion: Verdict
    verdict: Verdict | None
    ruling: Verdict | None
    doubt: float
    twins: list[str]
    rectangle: list[float]


class Task(msgspec.Struct):
    """An image with the blocks that need the caller's verdict, and those that they have judged.

    `outlines` are the caller's own, if they have drawn some that are not the truth. `awaits_approval` says
    that a manager or a second person has been asked to make them so.
    """

    id: int
    name: str
    url: str
    width: int
    height: int
    atb: int | None
    atb_open: bool
    marks: list[Point]
    blocks: list[Block]
    outlines: Outlines
    awaits_approval: bool


def task_for(visit: Visit, assignment: Assignment) -> Task:
    case, questions = assignment
    image, own = case.image, case.judgement_by(visit.user.pk)
    shown = outlines_shown(visit, case)
    outlines = [Outline(shape.points, shape.ignore, shape.text) for shape in shown.shapes]
    ids = sorted((questions | own.verdicts.keys()).intersection(case.pool.ids))
    return Task(
        id=image.pk,
        name=image.name,
        url=image.url,
        width=image.width,
        height=image.height,
        atb=case.atb_shown_to(own),
        atb_open=COUNT in questions or (own.atb is not None and not case.count_is_fixed),
        marks=own.marks,
        blocks=_blocks(case, own, shown, ids),
        outlines=Outlines(shown.version, outlines, shown.complete),
        awaits_approval=shown.awaits_approval,
    )


def _blocks(case: Case, own: Judgement, shown: ShownOutlines, ids: list[str]) -> list[Block]:
    if not ids:
        return []
    shapes = case.pool.shapes(ids)
    is_guide = shown.complete if shown.drawing else case.pool.is_linked
    suggested, doubts = _suggest(
        case, own, Shapes.from_lists([shown.shapes]) if is_guide else None, ids, shapes
    )
    rectangles, twins = geometry.rectangles(shapes), suggestions.twins(shapes)
    # Rounded, since the number of decimals is a method's handwriting.
    points, starts = (shapes.points.round(2) + 0.0).tolist(), shapes.offsets.tolist()
    frames, doubt = rectangles.round(3).tolist(), doubts.round(2).tolist()
    return [
        Block(
            id=ids[index],
            points=points[starts[index] : starts[index + 1]],
            suggestion=suggested[index],
            verdict=own.verdicts.get(ids[index]),
            ruling=case.image.rulings.get(ids[index]),
            doubt=doubt[index],
            twins=[ids[twin] for twin in sorted(twins[index])],
            rectangle=frames[index],
        )
        for index in _reading_order(rectangles, twins, case.image.height)
    ]


def _suggest(
    case: Case, own: Judgement, outlines: Shapes | None, ids: list[str], shapes: Shapes
) -> tuple[list[Verdict], Floats]:
    known = {} if outlines is not None else case.verdicts if case.panel == 1 else own.verdicts
    if others := sorted(known.keys() - set(ids)):
        # The best guide to a method's new upload is what was said of its last one.
        blocks = case.pool.blocks | (
            {} if known.keys() <= case.pool.blocks.keys() else replaced_blocks(case.image)
        )
        ids = ids + [block for block in others if block in blocks]
        shapes = Shapes.from_lists([[blocks[block] for block in ids]])
    codes, doubts = suggestions.suggest(shapes, outlines, verdicts.encode(map(known.get, ids)))
    return [verdict for verdict in verdicts.decode(codes) if verdict], doubts


def _reading_order(rectangles: Floats, twins: list[list[int]], height: int) -> list[int]:
    """With each block followed by its twins."""
    x, y = rectangles[:, :2].T
    order: list[int] = np.lexsort((x, y * ROWS // height)).tolist()
    return list(dict.fromkeys(index for block in order for index in [block, *sorted(twins[block])]))
