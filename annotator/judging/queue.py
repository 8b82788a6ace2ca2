"""Who judges which image next."""

from collections import Counter
from collections.abc import Collection, Iterable
from datetime import timedelta
from typing import NamedTuple

from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils import timezone

from annotator.access import Visit
from annotator.judging import summaries
from annotator.judging.cases import COUNT, Case, load_case, load_cases
from annotator.models import Image, Judgement, Reservation
from annotator.transactions import writing

RESERVATION = timedelta(minutes=15)


class Assignment(NamedTuple):
    case: Case
    questions: set[str]  # Those that are put to this person now.


class Seating:
    """A dataset's live reservations, as one person finds them. Use it within one transaction."""

    def __init__(self, visit: Visit, *, blocks_only: bool = False) -> None:
        self.user_id, self.blocks_only = visit.user.pk, blocks_only
        self.panel = visit.dataset.annotators_per_image
        now = timezone.now()
        self.expires_at = now + RESERVATION
        found = list(Reservation.objects.filter(dataset_id=visit.dataset.pk))
        if expired := [seat.pk for seat in found if seat.expires_at <= now]:
            Reservation.objects.filter(pk__in=expired).delete()
        self.live = [seat for seat in found if seat.expires_at > now]
        self.own = {seat.image_id: seat for seat in self.live if seat.annotator_id == self.user_id}

    def full_images(self) -> list[int]:
        """Those on which other people hold every seat."""
        others = Counter(seat.image_id for seat in self.live if seat.image_id not in self.own)
        if self.panel == 1 or not others:
            return list(others)
        seats = Image.objects.filter(pk__in=others).values_list("pk", "seats")
        return [image for image, wanted in seats if others[image] >= wanted]

    def take(self, case: Case) -> set[str]:
        """Hold a seat on this image if any question is left for this person, and say which are."""
        image = case.image
        if image.pk in self.own and self.own[image.pk].blocks_only != self.blocks_only:
            self._leave(image)  # Another kind of seat goes to the back of the line.
        if questions := self._questions(case):
            new = Reservation(
                dataset=image.dataset, image=image, annotator_id=self.user_id, blocks_only=self.blocks_only
            )
            seat = self.own.setdefault(image.pk, new)
            seat.expires_at = self.expires_at
            seat.save()
        elif image.pk in self.own:
            self._leave(image)
        return questions

    def _leave(self, image: Image) -> None:
        seat = self.own.pop(image.pk)
        self.live.remove(seat)
        seat.delete()

    def _questions(self, case: Case) -> set[str]:
        if case.image.excluded:
            return set()
        own = self.own.get(case.image.pk)
        promised: Counter[str] = Counter()
        for seat in self.live:
            if seat.image_id == case.image.pk and not (own and seat.pk >= own.pk):
                promised.update(_covered(case, seat.annotator_id, seat.blocks_only))
        left = _covered(case, self.user_id, self.blocks_only)
        return {question for question in left if case.wanted[question] > promised[question]}


def reserve(
    visit: Visit, count: int, *, have: Collection[int] = (), blocks_only: bool = False
) -> list[Assignment]:
    """Up to `count` images besides those in `have`, beginning with any that the caller holds already."""
    dataset = visit.dataset
    found: list[Assignment] = []
    seen, batch, most = set(have), count, 0
    candidates = open_images(visit, blocks_only=blocks_only).order_by("position")
    while len(found) < count:
        with writing(dataset, changes_scores=False):
            seating = Seating(visit, blocks_only=blocks_only)
            held = seating.own.keys() - seen
            images = list(candidates.filter(pk__in=held)[:batch]) if held else []
            images = images or list(candidates.exclude(pk__in=[*seen, *seating.full_images()])[:batch])
            if not images:
                break
            cases = load_cases(dataset, images)
            stale = [case for case in cases if not case.image.surveyed]
            summaries.refresh(stale)
            for case in cases:
                if len(found) < count and (questions := seating.take(case)):
                    found.append(Assignment(case, questions))
            # Those that the survey took out of the caller's queue need not lengthen the query.
            gone = {case.image.pk for case in stale if not _covered(case, visit.user.pk, blocks_only)}
            seen |= {image.pk for image in images} - gone
        if len(found) < count:
            # After an upload with few new shapes, most stale images turn out to need nobody.
            batch = min(batch * 4, most := most or summaries.batch_size(dataset))
    return found


def revisit(visit: Visit, image_id: int) -> Assignment:
    """One image of the caller's choice."""
    with writing(visit.dataset, changes_scores=False):
        case = load_case(visit.dataset, image_id)
        summaries.refresh([] if case.image.surveyed else [case])
        return Assignment(case, Seating(visit).take(case))


def take_back(visit: Visit, case: Case, *, blocks_only: bool) -> None:
    """Seat the caller again at an image that they had left. Use it within a transaction."""
    seating = Seating(visit, blocks_only=blocks_only)
    if not (blocks_only and case.image.pk in seating.own):
        seating.take(case)


def renew(visit: Visit, image_ids: Collection[int], *, blocks_only: bool = False) -> list[int]:
    """Extend the caller's reservations of these images, or take lapsed ones again. Returns those held."""
    if not image_ids:
        return []
    with writing(visit.dataset, changes_scores=False):
        seating = Seating(visit, blocks_only=blocks_only)
        held = [seat.pk for image, seat in seating.own.items() if image in image_ids]
        Reservation.objects.filter(pk__in=held).update(expires_at=seating.expires_at)
        lapsed = open_images(visit, blocks_only=blocks_only).filter(
            pk__in=set(image_ids) - seating.own.keys()
        )
        for case in load_cases(visit.dataset, lapsed):
            seating.take(case)
    return [image for image in image_ids if image in seating.own]


def release(visit: Visit, *, keep: Iterable[int] = ()) -> None:
    with writing(visit.dataset, changes_scores=False):
        visit.dataset.reservations.filter(annotator=visit.user).exclude(image__in=keep).delete()


def skipped(visit: Visit) -> QuerySet[Judgement]:
    return Judgement.objects.filter(image__dataset=visit.dataset, annotator=visit.user, skipped=True)


def restore_skipped(visit: Visit) -> None:
    with writing(visit.dataset, changes_scores=False):
        skipped(visit).update(skipped=False)


def open_images(visit: Visit, *, blocks_only: bool = False) -> QuerySet[Image]:
    """Those that may have something left for the caller, reserved or not."""
    finished = Q(blocks_done=True) if blocks_only else Q(done=True)
    passed = Judgement.objects.filter(finished | Q(skipped=True), image=OuterRef("pk"), annotator=visit.user)
    images = visit.dataset.images.filter(~Exists(passed), seats__gt=0, excluded=False)
    return images.filter(Q(waiting__gt=0) | Q(surveyed=False)) if blocks_only else images


def held_by_others(visit: Visit) -> QuerySet[Reservation]:
    return visit.dataset.reservations.filter(expires_at__gt=timezone.now()).exclude(annotator=visit.user)


def _covered(case: Case, user_id: int, blocks_only: bool) -> set[str]:
    """The questions that a seat stands for."""
    return case.left_for(case.judgement_by(user_id)) - ({COUNT} if blocks_only else set())
