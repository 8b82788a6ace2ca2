"""A dataset's leaderboard."""

from typing import NamedTuple

import msgspec
import numpy as np
from django.db.models import QuerySet

from annotator.models import Dataset, Submission
from scoring.layouts import FINISHED
from scoring.options import Options
from scoring.protocols import PROTOCOLS
from scoring.ranking import MethodCounts, Result, Row, rank
from scoring.results.caching import until_changed
from scoring.results.counts import current_counts
from scoring.results.scope import Scope
from scoring.results.scored import score_stored

DEFAULT_PROTOCOL = "blocks"
STAND_IN_PROTOCOL = "iou"
_PROBES = 3


class Standing(Row, kw_only=True):
    """A row of a leaderboard. One that is reported has no submission."""

    submission: int | None = None
    description: str = ""
    url: str = ""


class Leaderboard(Result, kw_only=True):
    results: list[Standing]  # type: ignore[assignment]


class Standings(NamedTuple):
    leaderboard: Leaderboard
    totals: dict[int, dict[str, int]]  # For each submission, its blocks and texts of each kind.


def submissions_of(dataset: Dataset) -> QuerySet[Submission]:
    return Submission.objects.filter(method__dataset=dataset).select_related("method").defer("warnings")


def current_submissions(dataset: Dataset) -> list[Submission]:
    return list(submissions_of(dataset).filter(current=True).order_by("method__name"))


@until_changed
def standings(dataset: Dataset, options: Options, sort: str) -> Standings:
    submissions = {submission.method.name: submission for submission in current_submissions(dataset)}
    entries, totals = [], {}
    for counted in current_counts(Scope.of(dataset, PROTOCOLS[options.protocol]), [*submissions.values()]):
        entries.append(MethodCounts(counted.submission.method.name, counted.counts, counted.digest))
        totals[counted.submission.pk] = counted.totals()
    if options.protocol == DEFAULT_PROTOCOL:
        entries += [
            MethodCounts(each.method, np.array(each.counts), reported=True) for each in dataset.reports.all()
        ]
    result = rank(entries, options, sort)
    rows = [_standing(row, None if row.reported else submissions[row.method]) for row in result.results]
    leaderboard = Leaderboard(**msgspec.structs.asdict(result))
    leaderboard.results = rows
    return Standings(leaderboard, totals)


@until_changed
def protocol_to_show(dataset: Dataset) -> str:
    return protocol_for(dataset, current_submissions(dataset))


def protocol_for(dataset: Dataset, submissions: list[Submission]) -> str:
    """What pages show unasked: people's verdicts, unless none of these is finished and there are outlines."""
    if not submissions or not has_outlines(dataset):
        return DEFAULT_PROTOCOL
    protocol = PROTOCOLS[DEFAULT_PROTOCOL]
    submissions = [
        each for each in submissions if each.blocks
    ]  # The others are finished with nobody looking.
    # A few images that wait for people usually show that nothing is finished, without counting the rest.
    waiting = list(dataset.images.active().filter(seats__gt=0).values_list("pk", flat=True)[:_PROBES])
    for probe in score_stored(dataset, protocol, submissions, waiting):
        unfinished = probe.detected.submission[probe.outcome.counts[:, FINISHED] == 0]
        submissions = [submission for submission in submissions if submission.pk not in unfinished]
    everyone = current_counts(Scope.of(dataset, protocol), submissions) if submissions else ()
    is_finished = any(counted.counts[:, FINISHED].all() for counted in everyone)
    return DEFAULT_PROTOCOL if is_finished else STAND_IN_PROTOCOL


def has_outlines(dataset: Dataset) -> bool:
    return dataset.images.active().filter(outlines_complete=True).exists()


def _standing(row: Row, submission: Submission | None) -> Standing:
    standing = Standing(**msgspec.structs.asdict(row))
    if submission:
        method = submission.method
        standing.submission, standing.description, standing.url = (
            submission.pk,
            method.description,
            method.url,
        )
    return standing
