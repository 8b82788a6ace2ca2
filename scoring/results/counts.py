"""Each submission's counts on each image, recounted only where the image has changed.

Stored counts carry the stamp that each image had *before* its verdicts and outlines were read. A write that
races with counting therefore leaves a stamp that is too old, never one that is too new, and the next reader
recounts. For the same reason it does not matter which of several servers stores its counts last.
"""

import hashlib
import io
import threading
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import product

import msgspec
import numpy as np
from django.db import OperationalError
from numpy.typing import NDArray

from annotator import __version__
from annotator.batches import chunks
from annotator.errors import Conflict, Refusal
from annotator.models import Image, Submission
from annotator.shapes import Bools, Ints
from annotator.transactions import writing
from scoring.layouts import FINISHED, Counts
from scoring.models import StoredCounts
from scoring.ranking import digest_of
from scoring.results import evidence
from scoring.results.cases import Cases, Scope, counted_outlines, in_batches

_CASES_AT_ONCE = 500_000
# Recounting a few images takes less time than storing all of them again.
_STALE_SHARE_WORTH_STORING = 1 / 500

# So that readers who arrive together count once. Nothing else depends on these locks.
_counting: defaultdict[tuple[int, str], threading.Lock] = defaultdict(threading.Lock)


@dataclass(frozen=True)
class Counted:
    """A submission's arrays, each with a row for every image of the scope."""

    submission: Submission
    scope: Scope
    counts: Counts
    exhibits: Counts  # A column for each of `evidence.KINDS`.
    digests: NDArray[np.uint32]  # Of the picture, truth and verdicts behind the counts.

    @property
    def digest(self) -> str:
        return digest_of(self.digests.astype("<u4").tobytes())

    def amounts(self) -> dict[str, Counts]:
        return evidence.amounts(self.counts, self.exhibits, self.scope.protocol.layout)

    def totals(self, images: Bools | slice = slice(None)) -> dict[str, int]:
        """How many blocks or texts of each kind there are, on some images or all."""
        return {name: int(amounts[images].sum()) for name, amounts in self.amounts().items()}


def current_counts(scope: Scope, submissions: Sequence[Submission]) -> Iterator[Counted]:
    for some in chunks(submissions, max(1, _CASES_AT_ONCE // max(len(scope.ids), 1))):
        with _counting[scope.dataset.pk, scope.protocol.name]:
            counted = _refresh(scope, some)
        yield from counted


def counts_from_scratch(scope: Scope, submission: Submission) -> Counted:
    """The same as `current_counts` must give, without reading or writing stored counts."""
    counted = _blank(scope, submission)
    _recount(scope, [counted], np.arange(len(scope.ids)))
    return counted


def _refresh(scope: Scope, submissions: Sequence[Submission]) -> list[Counted]:
    everyone = {submission.pk: _blank(scope, submission) for submission in submissions}
    stale = dict.fromkeys(everyone, np.arange(len(scope.ids)))
    stored = StoredCounts.objects.filter(submission__in=everyone, protocol=scope.protocol.name)
    for pk, arrays in stored.filter(basis=_basis(scope)).values_list("submission", "arrays"):
        stale[pk] = _unpack(bytes(arrays), everyone[pk])

    # Most submissions are stale on the same images, and those are counted together.
    alike: dict[bytes, list[Counted]] = defaultdict(list)
    for pk, places in stale.items():
        if places.size:
            alike[places.tobytes()].append(everyone[pk])
    for group in alike.values():
        _recount(scope, group, stale[group[0].submission.pk])

    if any(len(places) >= _STALE_SHARE_WORTH_STORING * len(scope.ids) > 0 for places in stale.values()):
        _store(scope, [everyone[pk] for pk, places in stale.items() if places.size])
    return list(everyone.values())


def _blank(scope: Scope, submission: Submission) -> Counted:
    images = len(scope.ids)
    # A column at a time is how they are packed and added up.
    return Counted(
        submission,
        scope,
        counts=np.zeros((images, len(scope.protocol.layout.columns)), np.int32, order="F"),
        exhibits=np.zeros((images, len(evidence.KINDS)), np.int32, order="F"),
        digests=np.zeros(images, np.uint32),
    )


def _recount(scope: Scope, group: list[Counted], places: Ints) -> None:
    place_of = dict(zip(scope.ids[places].tolist(), places.tolist(), strict=True))
    submissions = [counted.submission for counted in group]
    for cases in in_batches(scope.dataset, scope.protocol, submissions, scope.ids[places]):
        if not cases.images:
            continue
        here = [place_of[image.pk] for image in cases.images]
        try:
            arrays = (cases.outcome.counts, evidence.count_exhibits(cases), _digests(cases))
        except Refusal:
            # Blocks that are piled too thickly to score leave their image unfinished, for their method alone.
            if len(cases.cases) > 1:
                for counted, place in product(group, here):
                    _recount(scope, [counted], np.array([place]))
            continue
        for counted, *own in zip(group, *(np.split(array, len(group)) for array in arrays), strict=True):
            counted.counts[here], counted.exhibits[here], counted.digests[here] = own


def _digests(cases: Cases) -> NDArray[np.uint32]:
    digests = np.zeros(len(cases.cases), np.uint32)
    truth = {image.pk: _truth_digest(image) for image in cases.images}
    for index in np.flatnonzero(cases.outcome.counts[:, FINISHED]).tolist():
        image, block_ids, _, verdicts = cases.cases[index]
        digests[index] = truth[image.pk]
        if not cases.protocol.needs_outlines:
            digests[index] ^= _digest([image.atb, dict(zip(block_ids, verdicts, strict=True))])
    return digests


def _truth_digest(image: Image) -> int:
    return _digest([image.sha256, [(outline.points, outline.ignore) for outline in counted_outlines(image)]])


def _digest(value: object) -> int:
    encoded = msgspec.json.encode(value, order="deterministic")
    return int.from_bytes(hashlib.blake2b(encoded, digest_size=4).digest())


def _basis(scope: Scope) -> str:
    """The size of the panel is read before the stamps are, so they cannot vouch for it."""
    panel = 0 if scope.protocol.needs_outlines else scope.dataset.annotators_per_image
    return f"{__version__}, panel of {panel}"


def _pack(counted: Counted) -> bytes:
    scope, file = counted.scope, io.BytesIO()
    for array in (scope.ids, scope.stamps, counted.counts, counted.exhibits, counted.digests):
        np.save(file, array.astype(np.min_scalar_type(array.max())))
    return file.getvalue()


def _unpack(packed: bytes, into: Counted) -> Ints:
    """Copy what was stored, and return the places of the images that are new or have changed since."""
    scope, file = into.scope, io.BytesIO(packed)
    ids, *arrays = (np.load(file) for _ in range(5))
    is_new = np.zeros(len(scope.ids), np.bool_)
    if not np.array_equal(ids, scope.ids):
        order = np.argsort(ids)
        rows = order[np.searchsorted(ids[order], scope.ids).clip(max=len(ids) - 1)]
        is_new, arrays = ids[rows] != scope.ids, [array[rows] for array in arrays]
    stamps, into.counts[:], into.exhibits[:], into.digests[:] = arrays
    stale = np.flatnonzero(is_new | (stamps != scope.stamps))
    into.counts[stale] = into.exhibits[stale] = into.digests[stale] = 0
    return stale


def _store(scope: Scope, changed: list[Counted]) -> None:
    protocol, basis = scope.protocol.name, _basis(scope)
    rows = {
        counted.submission.pk: StoredCounts(
            submission=counted.submission, protocol=protocol, basis=basis, arrays=_pack(counted)
        )
        for counted in changed
    }
    # The counts are right whether or not they can be kept, so a full disk need not stop anyone reading them.
    with suppress(OperationalError, Conflict), writing(scope.dataset, changes_scores=False):
        remaining = Submission.objects.filter(pk__in=rows).values_list("pk", flat=True)
        StoredCounts.objects.bulk_create(
            [rows[pk] for pk in remaining],
            update_conflicts=True,
            unique_fields=["submission", "protocol"],
            update_fields=["basis", "arrays"],
        )
