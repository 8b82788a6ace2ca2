"""Everything that bears on judging one image: its blocks, pooled over the methods, and the answers so far."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import compress, pairwise, starmap

from django.db.models import QuerySet
from django.http import Http404

from annotator.errors import Refusal
from annotator.judging import consensus
from annotator.models import Change, Dataset, Detections, Image, Judgement
from annotator.shapes import Shape, Shapes
from annotator.suggestions import link
from annotator.verdicts import HOLD_TEXT, Verdict

# People are asked questions: one for each block, named by the block's id, and one for the count.
COUNT = "atb"


@dataclass
class Pool:
    """The blocks of an image's current submissions. Identical shapes are one block."""

    blocks: dict[str, Shape] = field(default_factory=dict)
    by_method: list[list[str]] = field(default_factory=list)
    is_linked: bool = False  # The outlines are complete, and the blocks could be compared with them:
    ignored: set[str] = field(default_factory=set)  # Inside an ignore outline, so nobody is asked.
    unlinked: set[str] = field(default_factory=set)  # On no outline.


@dataclass(frozen=True)
class Case:
    """It remembers what it works out, so make a new one after changing an answer."""

    image: Image
    pool: Pool
    judgements: list[Judgement]
    panel: int

    @cached_property
    def votes(self) -> dict[str, Sequence[Verdict] | Sequence[int]]:
        """By question."""
        return {**consensus.verdict_votes(self.judgements), COUNT: consensus.count_votes(self.judgements)}

    @cached_property
    def verdicts(self) -> dict[str, Verdict]:
        """The settled ones."""
        settled = consensus.settle_verdicts(self.image, self.judgements, self.panel)
        return settled | dict.fromkeys(self.pool.ignored, Verdict.IGNORE)

    @cached_property
    def atb(self) -> int | None:
        return consensus.settle_count(self.image, self.judgements, self.panel)

    @cached_property
    def wanted(self) -> dict[str, int]:
        """For each unsettled question, how many more people to ask. With none left it is disputed."""
        unsettled = [block for block in self.pool.blocks if block not in self.verdicts]
        if self.atb is None:
            unsettled.append(COUNT)
        return {question: self.vacancies(question) for question in unsettled}

    @property
    def disputed(self) -> list[str]:
        return [question for question, people in self.wanted.items() if not people]

    @property
    def strays(self) -> list[str]:
        """Blocks in which people saw text, though the truth has none there."""
        return sorted(self._tdbs & self.pool.unlinked)

    @property
    def most_tdbs(self) -> int:
        """Of any one method."""
        return max((sum(map(self._tdbs.__contains__, blocks)) for blocks in self.pool.by_method), default=0)

    @cached_property
    def _tdbs(self) -> set[str]:
        return {block for block, verdict in self.verdicts.items() if verdict in HOLD_TEXT}

    def vacancies(self, question: str) -> int:
        return max(self.panel - len(self.votes.get(question, ())), 0)

    def judgement_by(self, user_id: int) -> Judgement:
        """Theirs, or a blank one that is not yet stored."""
        own = next((each for each in self.judgements if each.annotator_id == user_id), None)
        return own or Judgement(image=self.image, annotator_id=user_id)

    def atb_shown_to(self, judgement: Judgement) -> int | None:
        """The settled count, or else this person's own: never another's open answer."""
        return judgement.atb if self.atb is None else self.atb

    def left_for(self, judgement: Judgement) -> set[str]:
        """The questions that still want answers and lack this person's."""
        answered = answers_in(judgement)
        return {question for question, people in self.wanted.items() if people and question not in answered}


def answers_in(record: Judgement | Change) -> dict[str, Verdict | int]:
    """By question."""
    return {**record.verdicts, **({} if record.atb is None else {COUNT: record.atb})}


def load_case(dataset: Dataset, image_id: int) -> Case:
    for case in load_cases(dataset, dataset.images.filter(pk=image_id)):
        return case
    raise Http404("The dataset has no such image.")


def load_cases(dataset: Dataset, batch: Iterable[Image]) -> list[Case]:
    images = list(batch)
    pools = _pools(images, Detections.objects.filter(submission__current=True))
    if outlined := [image for image in images if image.outlines_complete]:
        _note_links([pools[image.pk] for image in outlined], [image.outlines for image in outlined])
    judgements = consensus.judgements_of(images)
    return [
        Case(image, pools[image.pk], judgements[image.pk], dataset.annotators_per_image) for image in images
    ]


def replaced_blocks(image: Image) -> dict[str, Shape]:
    """The blocks of uploads that have left the leaderboard."""
    return _pools([image], Detections.objects.filter(submission__current=False))[image.pk].blocks


def _pools(images: Sequence[Image], detections: QuerySet[Detections]) -> dict[int, Pool]:
    pools = {image.pk: Pool() for image in images}
    for image_id, ids, blocks in detections.filter(image__in=pools).values_list(
        "image", "block_ids", "blocks"
    ):
        pools[image_id].blocks.update(zip(ids, blocks, strict=True))
        pools[image_id].by_method.append(ids)
    return pools


def _note_links(pools: Sequence[Pool], outlines: Sequence[Sequence[Shape]]) -> None:
    blocks = Shapes.from_lists([list(pool.blocks.values()) for pool in pools])
    try:
        links = link(blocks, Shapes.from_lists(outlines))
    except Refusal:
        # Blocks that are piled too thickly to compare are judged without the help of the outlines.
        if len(pools) > 1:
            for pool, own in zip(pools, outlines, strict=True):
                _note_links([pool], [own])
        return
    for pool, part in zip(pools, starmap(slice, pairwise(blocks.image_offsets.tolist())), strict=True):
        pool.is_linked = True
        pool.ignored.update(compress(pool.blocks, links.ignored[part].tolist()))
        pool.unlinked.update(compress(pool.blocks, (~links.linked[part]).tolist()))
