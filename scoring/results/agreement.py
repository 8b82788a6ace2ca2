"""How well `blocks-auto` agreed with people, where a dataset has both outlines and verdicts."""

from collections.abc import Iterator, Sequence

import msgspec
import numpy as np
from django.db.models import Exists, OuterRef, Q

from annotator.models import Dataset, Judgement
from annotator.shapes import Ints, Shape, Shapes
from annotator.suggestions import auto_verdicts
from annotator.verdicts import Verdict, encode
from scoring.protocols import PROTOCOLS
from scoring.results.cases import Cases, in_batches
from scoring.results.leaderboard import current_submissions
from scoring.results.memory import until_changed

ENOUGH_BLOCKS = 12_000  # They give the share to within 0.01 or so, and a large study has millions.


class Agreement(msgspec.Struct):
    """`matrix` counts blocks by people's verdict, then by the automatic one. `kappa` is Cohen's."""

    images: int
    blocks: int
    sampled: bool  # There were more than enough, so these images are a random sample.
    agreed: float | None
    kappa: float | None
    matrix: dict[Verdict, dict[Verdict, int]]


@until_changed
def agreement_in(dataset: Dataset) -> Agreement:
    """Over the distinct blocks of the current submissions that people have settled."""
    matrix, images = np.zeros((len(Verdict), len(Verdict)), np.int64), 0
    sampled = False
    for cases in _judged_cases(dataset):
        if sampled := bool(matrix.sum() >= ENOUGH_BLOCKS):
            break
        blocks, people = _distinct_blocks(cases)
        if len(blocks):
            outlines = Shapes.from_lists([image.outlines for image in cases.images])
            np.add.at(matrix, (encode(people), auto_verdicts(blocks, outlines)), 1)
            images += int(np.count_nonzero(blocks.per_image))
    total = int(matrix.sum())
    return Agreement(
        images=images,
        blocks=total,
        sampled=sampled,
        agreed=int(matrix.trace()) / total if total else None,
        kappa=_kappa(matrix),
        matrix={
            verdict: dict(zip(Verdict, row, strict=True))
            for verdict, row in zip(Verdict, matrix.tolist(), strict=True)
        },
    )


def _judged_cases(dataset: Dataset) -> Iterator[Cases]:
    """In the order of the queue, which is a shuffle."""
    is_judged = Exists(Judgement.objects.filter(image=OuterRef("pk"))) | ~Q(rulings={})
    judged = dataset.images.filter(is_judged, outlines_complete=True, excluded=False)
    if submissions := current_submissions(dataset):
        ids = np.array(judged.order_by("position").values_list("pk", flat=True), np.int64)
        yield from in_batches(dataset, PROTOCOLS["blocks"], submissions, ids)


def _distinct_blocks(cases: Cases) -> tuple[Shapes, Sequence[Verdict]]:
    """A shape that several methods detected was judged once, and counts once."""
    judged: dict[int, dict[str, tuple[Shape, Verdict]]] = {image.pk: {} for image in cases.images}
    for image, *columns in cases.cases:
        judged[image.pk] |= {
            key: (block, verdict) for key, block, verdict in zip(*columns, strict=True) if verdict
        }
    blocks = Shapes.from_lists([[block for block, _ in own.values()] for own in judged.values()])
    return blocks, [verdict for own in judged.values() for _, verdict in own.values()]


def _kappa(matrix: Ints) -> float | None:
    total, by_chance = int(matrix.sum()), int(matrix.sum(axis=0) @ matrix.sum(axis=1))
    return (
        (total * int(matrix.trace()) - by_chance) / (total**2 - by_chance) if by_chance < total**2 else None
    )
