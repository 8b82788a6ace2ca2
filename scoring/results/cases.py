"""Running a protocol on stored blocks, a bounded batch at a time."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import product
from typing import NamedTuple, Self, TypeVar

import numpy as np

from annotator.judging.consensus import settled_verdicts
from annotator.models import Dataset, Detections, Image, Submission
from annotator.shapes import Ints, Shape, Shapes
from annotator.verdicts import Verdict, encode
from scoring.protocols import Batch, Outcome, Protocol

T = TypeVar("T")

IMAGES_AT_ONCE = 500
_BLOCKS_AT_ONCE = 30_000


class Scope(NamedTuple):
    """The images that a protocol scores, in order of name, and the version that each had when they were listed."""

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
    """Some submissions on the same images: all the images of the first, then those of the second, and so on."""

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
        rows = Detections.objects.filter(submission__in=submissions, image__in=stored).values_list(
            "submission", "image", "block_ids", "blocks"
        )
        detected = {(submission, image): (ids, blocks) for submission, image, ids, blocks in rows}
        cases = []
        for submission, image in product(submissions, images):
            ids, blocks = detected.get((submission.pk, image.pk), ([], []))
            cases.append(Case(image, ids, blocks, list(map(settled[image.pk].get, ids)) if settled else []))
        return cls(protocol, images, cases)

    @cached_property
    def batch(self) -> Batch:
        """To a protocol, each case is an image of its own."""
        blocks = Shapes.from_lists([case.blocks for case in self.cases])
        outlines = Shapes.from_lists([counted_outlines(image) for image in self.images])
        outlines = _repeated(outlines, len(self.cases) // max(len(self.images), 1))
        if self.protocol.needs_outlines:
            return Batch(blocks, outlines)
        verdicts = encode(verdict for case in self.cases for verdict in case.verdicts)
        atb = np.array([-1 if case.image.atb is None else case.image.atb for case in self.cases], np.int64)
        return Batch(blocks, outlines, verdicts, atb)

    @cached_property
    def outcome(self) -> Outcome:
        return self.protocol.evaluate(self.batch)


def counted_outlines(image: Image) -> list[Shape]:
    return image.outlines if image.outlines_complete else []


def in_batches(scope: Scope, submissions: Sequence[Submission], image_ids: Ints) -> Iterator[Cases]:
    blocks_per_image = sum(submission.blocks / max(len(scope.ids), 1) + 1 for submission in submissions)
    size = int(np.clip(_BLOCKS_AT_ONCE / blocks_per_image, 1, IMAGES_AT_ONCE))
    for ids in chunks(image_ids.tolist(), size):
        yield Cases.load(scope.dataset, scope.protocol, submissions, ids)


def chunks(items: Sequence[T], size: int) -> Iterator[Sequence[T]]:
    for start in range(0, len(items), size):
        yield items[start : start + size]


def _repeated(shapes: Shapes, times: int) -> Shapes:
    copies = shapes.take(np.tile(np.arange(len(shapes)), times))
    shift = np.repeat(np.arange(times) * shapes.images, len(shapes))
    return replace(copies, image=copies.image + shift, images=shapes.images * times)
