"""What managers lay down for many images at once: ground truth, counts, and the size of the panel."""

from collections.abc import Iterable, Iterator

from django.db.models import Exists, F, OuterRef

from annotator.judging import consensus, survey
from annotator.judging.cases import COUNT
from annotator.judging.outlines import put_outlines
from annotator.models import Change, Dataset, Image, Judgement
from annotator.shapes import Shape
from annotator.transactions import update_all, writing

BATCH = 2_000
NAMED = 10  # Images named in one warning.


def set_truth(dataset: Dataset, outlines: dict[int, list[Shape]], author: str) -> list[str]:
    """Store complete outlines, by image id. Returns warnings."""
    disagreements = []
    with writing(dataset):
        panel = dataset.annotators_per_image
        for batch in _batches(dataset, outlines):
            changed, lifted = [], []
            for image, judgements in batch:
                typed = consensus.typed_count(image, judgements, panel)
                typed = typed if image.ruled_atb is None else image.ruled_atb
                if (image.outlines, image.outlines_complete) != (outlines[image.pk], True):
                    put_outlines(image, outlines[image.pk], complete=True, drawn_by=None)
                    if image.ruled_atb is not None:  # It was a ruling on other outlines.
                        lifted.append(
                            Change(image=image, author=author, kind=Change.Kind.RULING, withdrawn=[COUNT])
                        )
                    image.ruled_atb = None
                    changed.append((image, judgements))
                if typed not in (None, image.outlined_atb):
                    disagreements.append(f"{image.name} (typed {typed}, outlined {image.outlined_atb})")
            Change.objects.bulk_create(lifted)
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
                    disagreements.append(f"{image.name} (typed {count}, outlined {image.outlined_atb})")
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
    survey.mark_stale(dataset.images.all())


def _batches(dataset: Dataset, image_ids: Iterable[int]) -> Iterator[list[tuple[Image, list[Judgement]]]]:
    ids = list(image_ids)
    for start in range(0, len(ids), BATCH):
        images = list(dataset.images.filter(pk__in=ids[start : start + BATCH]).order_by("name"))
        judgements = consensus.judgements_of(images)
        yield [(image, judgements[image.pk]) for image in images]


def _resettle(changed: list[tuple[Image, list[Judgement]]], panel: int, fields: list[str]) -> None:
    for image, judgements in changed:
        image.atb = consensus.settle_count(image, judgements, panel)
    update_all([image for image, _ in changed], [*fields, "atb", "revision"])
    survey.mark_stale(Image.objects.filter(pk__in=[image.pk for image, _ in changed]))


def _warn_of(disagreements: list[str]) -> list[str]:
    if not disagreements:
        return []
    more = f" and {len(disagreements) - NAMED} more" if len(disagreements) > NAMED else ""
    named = ", ".join(disagreements[:NAMED])
    return [f"Typed counts disagree with the outlines of {named}{more}. Complete outlines set the ATB."]
