"""When a verdict or a count is settled."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from typing import TypeVar

from annotator.models import Dataset, Image, Judgement
from annotator.verdicts import Verdict

T = TypeVar("T")


def majority(votes: Sequence[T], panel: int) -> T | None:
    """The answer of more than half of a panel of this size, if there is one."""
    if len(votes) == 1:
        return votes[0] if panel == 1 else None
    (leader, most), (_, next_most), *_ = [*Counter(votes).most_common(2), (None, 0), (None, 0)]
    # Two answers can both pass half only where the panel was made smaller after they were given.
    return leader if 2 * most > panel and most > next_most else None


def verdict_votes(judgements: Iterable[Judgement]) -> dict[str, list[Verdict]]:
    votes = defaultdict(list)
    for judgement in judgements:
        for block, verdict in judgement.verdicts.items():
            votes[block].append(verdict)
    return dict(votes)


def count_votes(judgements: Iterable[Judgement]) -> list[int]:
    return [judgement.atb for judgement in judgements if judgement.atb is not None]


def settle_verdicts(image: Image, judgements: Sequence[Judgement], panel: int) -> dict[str, Verdict]:
    if panel == len(judgements) == 1:
        return judgements[0].verdicts | image.rulings
    votes = verdict_votes(judgements)
    return {block: verdict for block in votes if (verdict := majority(votes[block], panel))} | image.rulings


def settle_count(image: Image, judgements: Iterable[Judgement], panel: int) -> int | None:
    by_precedence = (image.ruled_atb, image.outlined_atb, typed_count(image, judgements, panel))
    return next((count for count in by_precedence if count is not None), None)


def typed_count(image: Image, judgements: Iterable[Judgement], panel: int) -> int | None:
    """The count from a sheet, or else the one that annotators agree on."""
    return image.given_atb if image.given_atb is not None else majority(count_votes(judgements), panel)


def judgements_of(images: Sequence[Image]) -> dict[int, list[Judgement]]:
    """For a batch of images, by image id."""
    found: dict[int, list[Judgement]] = {image.pk: [] for image in images}
    for judgement in Judgement.objects.filter(image__in=found):
        found[judgement.image_id].append(judgement)
    return found


def settled_verdicts(dataset: Dataset, images: Sequence[Image]) -> dict[int, dict[str, Verdict]]:
    """What people have settled on a batch of images, by image id and block id."""
    judgements, panel = judgements_of(images), dataset.annotators_per_image
    return {image.pk: settle_verdicts(image, judgements[image.pk], panel) for image in images}
