"""Running a protocol on stored blocks, a bounded batch at a time."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import product
from typing import NamedTuple, Self

import numpy as np
from django.db.models import Sum
from django.db.models.functions import Length

from annotator.batches import chunks
from annotator.judging.consensus import settled_verdicts
from annotator.models import Dataset, Detections, Image, Submission
from annotator.shapes import Ints, Shape, Shapes
from annotator.verdicts import Verdict, encode
from scoring.protocols import Inputs, Outcome, Protocol

IMAGES_AT_ONCE = 500
_CHARACTERS_AT_ONCE = 1_000_000  # About 15,000 quadrilaterals.


class Scope(NamedTuple):
    """The images that a protocol scores, by name, each stamped with the version that it had just now."""

    dataset: Dataset
    protocol: Protocol
    names: Sequence[str]
    ids: Ints
    stamps: Ints

    @classmethod
    def of(cls, dataset: Dataset, protocol: Protocol) -> Self:
        images, stamp = dataset.images.filter(excluded=False), "revision"
        if protocol.needs_outlines:
            images, stamp = images.filter(outlines_complete=True), "outlines_version"
        # Databases sort text in different ways, and the order decides the resamples.
        rows = sorted(images.values_list("name", "pk", stamp))
        names, ids, stamps = zip(*rows, strict=True) if rows else ((), (), ())
        return cls(dataset, protocol, names, np.array(ids, np.int64), np.array(stamps, np.int64))


class Case(NamedTuple):
    """One submission on one image."""

    image: Image
    block_ids: list[str]
    blocks: list[Shape]
    verdicts: list[Verdict | None]  # Settled by people. Empty under a protocol that asks nobody.


@dataclass(frozen=True)
class Cases:
    """Some submissions on the same images: all the cases of the first, then of the second, and so on."""

    protocol: Protocol
    images: list[Image]
    cases: list[Case]

    @classmethod
    def load(
        cls, dataset: Dataset, protocol: Protocol, submissions: Sequence[Submission], image_ids: Sequence[int]
    ) -> Self:
        """An image that has been deleted meanwhile is left out."""
        stored = dataset.images.in_bulk(image_ids)
        images = [stored[pk] for pk in image_ids if pk in stored]
        settled = None if protocol.needs_outlines else settled_verdicts(dataset, images)
        rows = Detections.objects.filter(submission__in=submissions, image__in=image_ids).values_list(
            "submission", "image", "block_ids", "blocks"
        )
        detected = {(submission, image): (ids, blocks) for submission, image, ids, blocks in rows}
        cases = []
        for submission, image in product(submissions, images):
            ids, blocks = detected.get((submission.pk, image.pk), ([], []))
            cases.append(Case(image, ids, blocks, list(map(settled[image.pk].get, ids)) if settled else []))
        return cls(protocol, images, cases)

    @cached_property
    def batch(self) -> Inputs:
        """To a protocol, each case is an image of its own."""
        blocks = Shapes.from_lists([case.blocks for case in self.cases])
        outlines = Shapes.from_lists([counted_outlines(image) for image in self.images])
        outlines = _repeated(outlines, len(self.cases) // max(len(self.images), 1))
        if self.protocol.needs_outlines:
            return Inputs(blocks, outlines)
        verdicts = encode(verdict for case in self.cases for verdict in case.verdicts)
        atb = np.array([-1 if case.image.atb is None else case.image.atb for case in self.cases], np.int64)
        return Inputs(blocks, outlines, verdicts, atb)

    @cached_property
    def outcome(self) -> Outcome:
        return self.protocol.evaluate(self.batch)


def counted_outlines(image: Image) -> list[Shape]:
    return image.outlines if image.outlines_complete else []


def in_batches(
    dataset: Dataset, protocol: Protocol, submissions: Sequence[Submission], image_ids: Ints
) -> Iterator[Cases]:
    """Batches are cut by the length of what is stored, so that crowded images cannot fill the memory."""
    for ids in chunks(image_ids.tolist(), IMAGES_AT_ONCE):
        outlines = dict(dataset.images.filter(pk__in=ids).values_list("pk", Length("outlines")))
        detections = Detections.objects.filter(submission__in=submissions, image__in=ids).values("image")
        blocks = dict(detections.annotate(length=Sum(Length("blocks"))).values_list("image", "length"))
        lengths = [blocks.get(pk, 0) + outlines.get(pk, 0) * len(submissions) for pk in ids]
        cuts = np.flatnonzero(np.diff(np.cumsum(lengths) // _CHARACTERS_AT_ONCE)) + 1
        for some in np.split(np.array(ids), cuts):
            yield Cases.load(dataset, protocol, submissions, some.tolist())


def _repeated(shapes: Shapes, times: int) -> Shapes:
    copies = shapes.take(np.tile(np.arange(len(shapes)), times))
    shift = np.repeat(np.arange(times) * shapes.images, len(shapes))
    return replace(copies, image=copies.image + shift, images=shapes.images * times)
