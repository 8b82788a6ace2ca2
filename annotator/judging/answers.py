"""Recording what a person says about an image."""

from collections import defaultdict
from dataclasses import replace
from typing import Annotated, TypeAlias

import msgspec
from msgspec import UNSET, Meta, UnsetType

from annotator import limits
from annotator.access import Access, Visit
from annotator.errors import Forbidden, Refusal
from annotator.images.changes import store_changes
from annotator.judging import agreement, queue, summaries
from annotator.judging.cases import COUNT, Case, answers_in, load_case, replaced_blocks
from annotator.models import Change, Dataset, Flag, Image, Judgement, Reservation
from annotator.rows import update_all
from annotator.transactions import writing
from annotator.verdicts import Verdict
from annotator.web.structs import NO_NUL, Coordinates

BlockId: TypeAlias = Annotated[str, Meta(pattern="^[0-9a-f]{16}$", max_length=16)]
Answers: TypeAlias = dict[str, Verdict | int | None]  # By question. None withdraws an answer.


class Answer(msgspec.Struct, forbid_unknown_fields=True):
    """What is left out stays as it was, and null withdraws an earlier answer."""

    atb: Annotated[int, Meta(ge=0, le=limits.BLOCKS_PER_IMAGE)] | UnsetType | None = UNSET
    verdicts: dict[BlockId, Verdict | None] = {}
    marks: Annotated[
        list[Coordinates] | UnsetType, Meta(description="Where each counted text was clicked.")
    ] = UNSET
    suggestions: Annotated[dict[BlockId, Verdict], Meta(description="What was on show for each block.")] = {}
    seconds: Annotated[float, Meta(ge=0, le=1e9, description="The time taken.")] | None = None
    skipped: Annotated[bool, Meta(description="Do not offer me this image again.")] = False
    flag: Annotated[
        str, Meta(max_length=2_000, pattern=NO_NUL, description="A comment for the managers.")
    ] = ""
    key: Annotated[
        str, Meta(max_length=64, pattern=NO_NUL, description="A save whose key was seen before does nothing.")
    ] = ""
    override: Annotated[
        bool | None,
        Meta(description="Decide as a manager. By default a manager decides what is settled or disputed."),
    ] = None

    @property
    def by_question(self) -> Answers:
        return {**self.verdicts, **({} if self.atb is UNSET else {COUNT: self.atb})}


class Receipt(msgspec.Struct):
    """`late` lists answers that enough others gave first. They are kept in the history, and do not count."""

    atb: int | None
    late: list[str] = []


def save_answer(visit: Visit, image_id: int, answer: Answer) -> Receipt:
    if answer.override and not visit.allows(Access.MANAGE):
        raise Forbidden("Only a manager can override. Leave out `override`, or flag the image.")
    with writing(visit.dataset):
        case = load_case(visit.dataset, image_id)
        image, own = case.image, case.judgement_by(visit.user.pk)
        if answer.key and image.changes.filter(key=answer.key).exists():
            return Receipt(case.atb_shown_to(own))
        _check_blocks(case, own, answer)

        changes = _sort_out(visit, case, own, answer)
        _rule(image, changes[Change.Kind.RULING])
        own.atb, own.verdicts = _merged(own.atb, own.verdicts, changes[Change.Kind.ANSWER])
        was_skipped, own.skipped = own.skipped, answer.skipped
        if answer.marks is not UNSET:
            own.marks = answer.marks
        case = _store(visit.dataset, case, own)
        _record(visit, image, answer, changes)
        withdrawn = [question for question, value in changes[Change.Kind.ANSWER].items() if value is None]
        if (withdrawn or was_skipped) and not (own.skipped or answer.override):
            # After an undo the image is on their screen again, so nobody else must be handed it.
            queue.take_back(visit, case, blocks_only=not was_skipped and COUNT not in withdrawn)
    return Receipt(case.atb_shown_to(own), late=sorted(changes[Change.Kind.LATE]))


def _check_blocks(case: Case, own: Judgement, answer: Answer) -> None:
    unknown = answer.verdicts.keys() - set(case.pool.ids) - own.verdicts.keys()
    # A save with a key may have waited offline while its submission was deleted. That work is kept as well.
    if unknown and not answer.key and (unknown := unknown - replaced_blocks(case.image).keys()):
        raise Refusal(f"verdicts: {case.image.name} has no block {min(unknown)}. Use the ids in its task.")


def _sort_out(visit: Visit, case: Case, own: Judgement, answer: Answer) -> dict[Change.Kind, Answers]:
    """Tell rulings, ordinary answers and late ones apart, and drop those that change nothing."""
    image, answered = case.image, answers_in(own)
    ruled: Answers = {**image.rulings, COUNT: image.ruled_atb}
    settled: Answers = {**case.verdicts, COUNT: case.atb}
    may_decide = answer.override is None and visit.allows(Access.MANAGE)
    changes: dict[Change.Kind, Answers] = defaultdict(dict)
    for question, value in answer.by_question.items():
        earlier, outcome = answered.get(question), settled.get(question)
        is_full = earlier is None and not case.vacancies(question)
        is_theirs_alone = earlier == outcome and case.votes.get(question) == [earlier]
        is_closed = (outcome is not None or not case.vacancies(question)) and not is_theirs_alone
        # Their own vote again may be a replay, which must not turn it into a decision.
        overrules = ruled.get(question) is not None or (is_closed and value not in (None, outcome, earlier))
        if answer.override or (may_decide and overrules):
            if value != ruled.get(question):
                changes[Change.Kind.RULING][question] = value
        elif value != earlier:
            changes[Change.Kind.LATE if is_full else Change.Kind.ANSWER][question] = value
    return changes


def _rule(image: Image, rulings: Answers) -> None:
    image.ruled_atb, image.rulings = _merged(image.ruled_atb, image.rulings, rulings)


def _merged(
    atb: int | None, verdicts: dict[str, Verdict], new: Answers
) -> tuple[int | None, dict[str, Verdict]]:
    answers: Answers = {**verdicts, COUNT: atb, **new}
    count = answers[COUNT]
    given = {block: value for block, value in answers.items() if isinstance(value, Verdict)}
    return (count if isinstance(count, int) else None), given


def _store(dataset: Dataset, case: Case, own: Judgement) -> Case:
    others = [judgement for judgement in case.judgements if judgement is not own]
    case = replace(case, judgements=[*others, own])
    summaries.summarise(dataset, case)
    case.image.coincidences = agreement.verdict_coincidences([each.verdicts for each in case.judgements])
    store_changes(dataset, [case.image], [*summaries.SUMMARY, "coincidences", "ruled_atb", "rulings"])
    own.save()
    update_all(others, ["open_answers"])
    seat, left = Reservation.objects.filter(image=case.image, annotator=own.annotator_id), case.left_for(own)
    if not left or own.skipped:
        seat.delete()
    elif left == {COUNT}:
        seat.filter(blocks_only=True).delete()
    return case


def _record(visit: Visit, image: Image, answer: Answer, changes: dict[Change.Kind, Answers]) -> None:
    author = visit.user.username
    entries = [
        _entry(kind, answers, answer.suggestions) for kind, answers in sorted(changes.items()) if answers
    ]
    if changes[Change.Kind.LATE]:
        # A late answer leaves no trace but its entry, so only that can show that it has come before.
        earlier = image.changes.filter(author=author, kind=Change.Kind.LATE).values_list("atb", "verdicts")
        entries = [each for each in entries if (each.atb, each.verdicts) not in list(earlier)]
    if answer.key and not entries:
        entries = [Change(kind=Change.Kind.ANSWER)]
    for entry in entries:
        entry.image, entry.author, entry.key = image, author, answer.key
        entry.seconds = answer.seconds if entry is entries[0] else None
        entry.save()
    if comment := answer.flag.strip():
        Flag.objects.get_or_create(image=image, author=author, comment=comment, resolved=False)


def _entry(kind: Change.Kind, answers: Answers, suggestions: dict[str, Verdict]) -> Change:
    atb, verdicts = _merged(None, {}, answers)
    shown = {block: suggestions[block] for block in verdicts if block in suggestions}
    accepted = sum(verdicts[block] == suggestion for block, suggestion in shown.items())
    return Change(
        kind=kind,
        atb=atb,
        verdicts=verdicts,
        withdrawn=[question for question, value in answers.items() if value is None],
        suggestions=shown,
        answers=len(verdicts) + (atb is not None),
        accepted=accepted,
        corrected=len(shown) - accepted,
    )
