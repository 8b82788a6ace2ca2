"""Storing, describing and deleting methods and their submissions."""

import hashlib
import unicodedata
from collections.abc import Iterator
from functools import partial
from itertools import pairwise
from typing import Any, NamedTuple

import msgspec
import numpy as np
from django.contrib.auth.models import User
from django.core.exceptions import ValidationError
from django.core.files import File
from django.core.files.storage import default_storage
from django.db import transaction

from annotator import geometry
from annotator.access import Visit
from annotator.batches import chunks
from annotator.errors import Forbidden, Refusal
from annotator.judging import summaries
from annotator.models import Detections, Image, Method, Submission
from annotator.names import is_storable
from annotator.reading import Reading
from annotator.shapes import Shapes
from annotator.transactions import writing
from annotator.uploads import originals
from annotator.uploads.catalogue import Catalogue
from annotator.uploads.parts import in_parts

LONGEST_METHOD_NAME = 100
_ROWS_AT_ONCE = 200


class _Row(NamedTuple):
    """The blocks on one image, encoded before the lock is taken."""

    image: int
    block_ids: Any
    blocks: Any


def method_name(name: str | None) -> str:
    name = unicodedata.normalize("NFC", " ".join((name or "").split()))
    if not name:
        raise Refusal("method: name the method that made these detections.")
    if not is_storable(name, LONGEST_METHOD_NAME):
        raise Refusal(f"method: use at most {LONGEST_METHOD_NAME} printable characters.")
    return name


def has_scores(blocks: Shapes) -> bool:
    return len(blocks) > 0 and not np.isnan(blocks.scores).any()


def check_may_submit(visit: Visit, name: str) -> None:
    method = visit.dataset.methods.filter(name=name).first()
    if method and not visit.may_change(method.owner_id):
        raise Forbidden(f"The method {name} is somebody else's. Give yours another name.")


def submit(
    catalogue: Catalogue,
    name: str,
    reading: Reading,
    *,
    visit: Visit | None = None,
    original: "File[bytes] | None" = None,
) -> tuple[Submission, bool]:
    """Make this the method's current submission, and say whether it is new. Commands have no visit."""
    name = method_name(name)
    rows = list(_rows(reading.shapes))
    submission = Submission(
        blocks=len(reading.shapes),
        has_scores=has_scores(reading.shapes),
        format=reading.format,
        warnings=list(reading.warnings),
        original=originals.keep(original) if original else "",
        created_by=visit.user if visit else None,
    )
    stored = None
    try:
        with writing(catalogue.dataset):
            if visit:
                check_may_submit(visit, name)
            current = _store(catalogue, name, submission, rows, submission.created_by)
        stored = current
    finally:
        if stored is not submission and submission.original:
            default_storage.delete(submission.original.name or "")
    return stored, stored is submission


def describe_method(visit: Visit, method: Method, *, description: str, url: str) -> None:
    _check_owner(visit, method)
    method.description, method.url = description, url
    try:
        method.clean_fields(exclude=["dataset", "owner"])
    except ValidationError as error:
        problems = error.message_dict.items()
        raise Refusal(*(f"{field}: {' '.join(messages)}" for field, messages in problems)) from None
    with writing(visit.dataset):
        Method.objects.filter(pk=method.pk).update(description=description, url=url)


def delete_submission(visit: Visit, submission: Submission) -> Submission | None:
    """Returns the method's current submission afterwards. The method goes with its last one."""
    method = submission.method
    _check_owner(visit, method)
    with writing(visit.dataset):
        _delete(list(method.submissions.filter(pk=submission.pk)))
        latest = method.submissions.first()
        if latest is None:
            Method.objects.filter(pk=method.pk).delete()
        elif not latest.current:
            latest.current = True
            latest.save(update_fields=["current"])
            _mark_stale(latest)
    return latest


def delete_method(visit: Visit, method: Method) -> None:
    """With all its submissions. Verdicts stay."""
    _check_owner(visit, method)
    with writing(visit.dataset):
        _delete(list(method.submissions.all()))
        Method.objects.filter(pk=method.pk).delete()


def _store(
    catalogue: Catalogue, name: str, submission: Submission, rows: list[_Row], owner: User | None
) -> Submission:
    dataset, ids = catalogue.dataset, catalogue.ids()
    submission.digest = _digest(ids, rows)
    method, _ = Method.objects.get_or_create(dataset=dataset, name=name, defaults={"owner": owner})
    if previous := method.submissions.filter(current=True).first():
        if previous.digest == submission.digest:
            return previous
        previous.current = False
        previous.save(update_fields=["current"])
        _mark_stale(previous)
    submission.method = method
    submission.save()
    for some in chunks(rows, _ROWS_AT_ONCE):
        Detections.objects.bulk_create(
            Detections(submission_id=submission.pk, image_id=ids[image], block_ids=block_ids, blocks=blocks)
            for image, block_ids, blocks in some
        )
    _mark_stale(submission)
    return submission


def _rows(shapes: Shapes) -> Iterator[_Row]:
    for first, as_written in in_parts(shapes):
        part = geometry.normalise(as_written)
        ids = geometry.digests(part)
        spans = pairwise(part.image_offsets.tolist())
        for image, (blocks, (start, end)) in enumerate(zip(part.to_lists(), spans, strict=True), first):
            if blocks:
                yield _Row(image, _raw(ids[start:end]), _raw(blocks))


def _raw(value: object) -> msgspec.Raw:
    return msgspec.Raw(msgspec.json.encode(value))


def _digest(ids: list[int], rows: list[_Row]) -> str:
    """By id and not by name: an image that is deleted and added again has lost its blocks."""
    digest = hashlib.sha256()
    for row in rows:
        digest.update(ids[row.image].to_bytes(8))
        digest.update(row.blocks)
    return digest.hexdigest()


def _delete(submissions: list[Submission]) -> None:
    for submission in submissions:
        if submission.current:
            _mark_stale(submission)
        if submission.original.name:
            transaction.on_commit(partial(default_storage.delete, submission.original.name))
        submission.delete()


def _mark_stale(submission: Submission) -> None:
    summaries.mark_stale(Image.objects.filter(pk__in=submission.detections.values("image")))


def _check_owner(visit: Visit, method: Method) -> None:
    if not visit.may_change(method.owner_id):
        raise Forbidden(f"Only its owner or a manager may change the method {method.name}.")
