"""Putting the demo together, through the same services as any other dataset."""

import io
from random import Random

import msgspec
from django.contrib.auth.hashers import make_password
from django.contrib.auth.models import User
from django.db import transaction

from annotator.access import Visit
from annotator.images.adding import add_images
from annotator.judging.answers import save_answer
from annotator.judging.schema import Answer
from annotator.models import Dataset, Detections, Method, Role
from annotator.reading import Reading, ReadingOptions, entries_in, read_json
from annotator.shapes import Shape, Shapes
from annotator.suggestions import auto_verdicts
from annotator.truth.loading import load_truth
from annotator.uploads.catalogue import Catalogue
from annotator.uploads.submissions import submit
from annotator.verdicts import decode
from blockmark.demo.detectors import DETECTORS
from blockmark.demo.scenes import scenes

SLUG = "demo"
_AUTHOR = "simulated"
_LEFT_TO_JUDGE = 12  # Images on which the last detector has no verdicts.
_DESCRIPTION = (
    "A demonstration. The pictures are drawn by the program, and the three methods and the ready-made "
    "verdicts are simulated from the outlines. Eager is provisional until its last blocks are judged."
)


def create_demo() -> Dataset | None:
    """Make the demo, once. It appears whole or not at all. Returns None if it has been deleted since."""
    dataset = Dataset.objects.filter(slug=SLUG).first()
    # The account that gave its verdicts stays when the dataset is deleted, and is in backups too.
    if dataset or User.objects.filter(username=_AUTHOR, is_active=False).exists():
        return dataset
    files, outlines = [], {}
    for name, scene in scenes():
        file = io.BytesIO()
        scene.picture.save(file, "JPEG", quality=88)
        file.seek(0)
        files.append((name, file))
        outlines[name] = scene.outlines

    with transaction.atomic():
        dataset, is_new = Dataset.objects.get_or_create(
            slug=SLUG, defaults={"name": "Signs (demo)", "description": _DESCRIPTION, "public": True}
        )
        if is_new:
            add_images(dataset, entries_in(files))
            _fill(Catalogue.of(dataset), outlines)
            dataset.refresh_from_db()
    return dataset


def _fill(catalogue: Catalogue, outlines: dict[str, list[Shape]]) -> None:
    load_truth(catalogue, _read(catalogue, outlines, truth=True), _AUTHOR)
    rng = Random(11)
    for detector in DETECTORS:
        blocks = {name: detector.detect(rng, shapes) for name, shapes in outlines.items()}
        submission, _ = submit(catalogue, detector.name, _read(catalogue, blocks, truth=False))
        Method.objects.filter(pk=submission.method_id).update(description=detector.description)
    _judge(catalogue.dataset)


def _read(catalogue: Catalogue, shapes: dict[str, list[Shape]], *, truth: bool) -> Reading:
    return read_json(msgspec.json.encode({"images": shapes}), catalogue.images, ReadingOptions(), truth=truth)


def _judge(dataset: Dataset) -> None:
    """Give the verdicts that geometry suggests, in the name of an account that cannot sign in."""
    user, _ = User.objects.get_or_create(
        username=_AUTHOR, defaults={"is_active": False, "password": make_password(None)}
    )
    for number, image in enumerate(dataset.images.order_by("position")):
        rows = Detections.objects.filter(image=image)
        if number < _LEFT_TO_JUDGE:
            rows = rows.exclude(submission__method__name=DETECTORS[-1].name)
        blocks = {id_: block for row in rows for id_, block in zip(row.block_ids, row.blocks, strict=True)}
        codes = auto_verdicts(Shapes.from_lists([list(blocks.values())]), Shapes.from_lists([image.outlines]))
        answer = Answer(verdicts=dict(zip(blocks, decode(codes), strict=True)))
        save_answer(Visit(dataset, user, Role.ANNOTATOR), image.pk, answer)
