"""What managers lay down for many images at once: ground truth, counts, and the size of the panel."""

from collections.abc import Iterable, Iterator

from django.db.models import Exists, F, OuterRef

from annotator.batches import chunks
from annotator.formats.problems import some
from annotator.judging import consensus, summaries
from annotator.judging.cases import COUNT
from annotator.models import Change, Dataset, Image, Judgement
from annotator.shapes import Shape
from annotator.transactions import update_all, writing
from annotator.truth.outlines import has_outlines, keep_outlines, put_outlines

BATCH = 2_000


def set_truth(dataset: Dataset, outlines: dict[int, list[Shape]], author: str) -> list[str]:
    """Store complete outlines, by image id. Returns warnings."""
    disagreements = []
    with writing(dataset):
        panel = dataset.annotators_per_image
        for batch in _batches(dataset, outlines):
            typed = {image: _stated_count(image, judgements, panel) for image, judgements in batch}
            changed = [
                (image, judgements)
                for image, judgements in batch
                if not has_outlines(image, outlines[image.pk], complete=True)
            ]
            _replace_outlines([image for image, _ in changed], outlines, author)
            # Outlines that were drawn and then loaded unchanged are no longer the drawer's own to discard.
            dataset.images.filter(pk__in=[image.pk for image in typed if image.outlined_by_id]).update(
                outlined_by=None
            )
            disagreements += [
                _disagreement(image, count)
                for image, count in typed.items()
                if count not in (None, image.outlined_atb)
            ]
            fields = ["outlines", "outlines_complete", "outlines_version", "outlined_by", "ruled_atb"]
            _resettle(changed, panel, fields)
    return _warn_of(disagreements)


def set_counts(dataset: Dataset, counts: dict[int, int], author: str) -> list[str]:
    """Store ATBs, by image id, so that nobody is asked for them. Returns warnings."""
    disagreements = []
    with writing(dataset):
        for batch in _batches(dataset, counts):
            changed = []
            for image, judgements in batch:
                count, before = counts[image.pk], (image.given_atb, image.ruled_atb)
                image.given_atb = count
                if not image.outlines_complete:
                    image.ruled_atb = None  # Of two managers' words, the later stands.
                elif count != image.outlined_atb:
                    disagreements.append(_disagreement(image, count))
                if (image.given_atb, image.ruled_atb) != before:
                    image.revision += 1
                    changed.append((image, judgements))
            Change.objects.bulk_create(
                Change(image=image, author=author, kind=Change.Kind.RULING, atb=image.given_atb)
                for image, _ in changed
            )
            _resettle(changed, dataset.annotators_per_image, ["given_atb", "ruled_atb"])
    return _warn_of(disagreements)


def apply_panel(dataset: Dataset) -> None:
    """Settle everything afresh, in the transaction that changed `annotators_per_image`."""
    judged = dataset.images.filter(Exists(Judgement.objects.filter(image=OuterRef("pk"))))
    judged.update(revision=F("revision") + 1)
    for batch in _batches(dataset, judged.values_list("pk", flat=True)):
        _resettle(batch, dataset.annotators_per_image, [])
    summaries.mark_stale(dataset.images.all())


def _batches(dataset: Dataset, image_ids: Iterable[int]) -> Iterator[list[tuple[Image, list[Judgement]]]]:
    for ids in chunks(list(image_ids), BATCH):
        images = list(dataset.images.filter(pk__in=ids).order_by("name"))
        judgements = consensus.judgements_of(images)
        yield [(image, judgements[image.pk]) for image in images]


def _replace_outlines(images: list[Image], outlines: dict[int, list[Shape]], author: str) -> None:
    keep_outlines(images, author)
    Change.objects.bulk_create(
        Change(image=image, author=author, kind=Change.Kind.RULING, withdrawn=[COUNT])
        for image in images
        if image.ruled_atb is not None
    )
    for image in images:
        put_outlines(image, outlines[image.pk], complete=True, drawn_by=None)
        image.ruled_atb = None  # It was a ruling on other outlines.


def _resettle(changed: list[tuple[Image, list[Judgement]]], panel: int, fields: list[str]) -> None:
    for image, judgements in changed:
        image.atb = consensus.settle_count(image, judgements, panel)
    update_all([image for image, _ in changed], [*fields, "atb", "revision"])
    summaries.mark_stale(Image.objects.filter(pk__in=[image.pk for image, _ in changed]))


def _stated_count(image: Image, judgements: list[Judgement], panel: int) -> int | None:
    return consensus.typed_count(image, judgements, panel) if image.ruled_atb is None else image.ruled_atb


def _disagreement(image: Image, typed: int | None) -> str:
    return f"{image.name} (typed {typed}, outlined {image.outlined_atb})"


def _warn_of(disagreements: list[str]) -> list[str]:
    if not disagreements:
        return []
    return [
        f"Typed counts disagree with the outlines of {some(disagreements)}. "
        "Complete outlines set the ATB, unless a manager decides otherwise under Review."
    ]
