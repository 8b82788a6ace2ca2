"""How a kind of job describes itself."""

from collections.abc import Callable, Generator
from dataclasses import dataclass
from typing import NamedTuple, TypeAlias

from django.conf import settings
from django.utils.module_loading import import_string

from annotator.jobs.models import Job
from annotator.models import Dataset


class Progress(NamedTuple):
    done: int
    total: int | None  # None while it is not known.


Steps: TypeAlias = Generator[Progress, None, None]


@dataclass(frozen=True)
class Kind:
    """`run` is a generator that does the work, and yields its progress at least every second or so.

    It yields outside any transaction, since at a yield it may be paused for other jobs, or closed for good.
    After a restart it is called again, so it must pass over what is done already. It fails by raising a
    `Refusal`, whose sentences people are shown, as they are shown `job.outcome` if it sets that and succeeds.
    The module of a kind is imported by servers too, so `run` itself imports what is large.
    """

    name: str
    title: str
    run: Callable[[Job], Steps]
    # Takes back the work of a job that failed or was cancelled. It may be called more than once.
    clean_up: Callable[[Job], object] = lambda job: None
    # Asked after each change to a dataset, from any server or command. If it says yes, a job starts.
    after_change: Callable[[Dataset], bool] | None = None
    # Jobs of equal priority take turns, and go before any of a lower one. From -99 to 100.
    priority: int = 0
    # If not, one that has begun goes before those that have not. That suits jobs that hold much memory.
    takes_turns: bool = True


def all_kinds() -> dict[str, Kind]:
    return {kind.name: kind for kind in map(import_string, settings.JOB_KINDS)}
