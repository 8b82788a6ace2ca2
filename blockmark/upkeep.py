"""Surveying and counting ahead of the first reader, who would otherwise have to wait for it."""

import logging
import time
from contextlib import suppress

from django.db import Error

from annotator.errors import Conflict
from annotator.judging import summaries
from annotator.models import Dataset
from scoring.protocols import PROTOCOLS
from scoring.results.counts import current_counts
from scoring.results.leaderboard import current_submissions
from scoring.results.scope import Scope

# A command that waits for SQLite's lock tries again every 0.1 s, and must find it free.
_SECONDS_LOCKED, _SECONDS_FREE = 0.5, 0.12

logger = logging.getLogger(__name__)


class Upkeep:
    """Catches up with each dataset that has changed. No result depends on it: readers catch up as well."""

    def __init__(self) -> None:
        self._revisions: dict[int, int] = {}

    def __call__(self) -> None:
        with suppress(Error):  # Requests report a database that is down.
            for dataset in Dataset.objects.order_by("-pk"):
                if self._revisions.get(dataset.pk) != dataset.revision:
                    self._attempt(dataset)
                    self._revisions[dataset.pk] = dataset.revision

    def _attempt(self, dataset: Dataset) -> None:
        try:
            catch_up(dataset)
        except Conflict:
            pass  # It has been deleted meanwhile.
        except Exception:
            logger.exception("Could not catch up with %s. Its next reader will try.", dataset.slug)


def catch_up(dataset: Dataset) -> None:
    """A submission at a time, so that an interruption costs little."""
    submissions = current_submissions(dataset)
    for protocol in PROTOCOLS.values():
        scope = Scope.of(dataset, protocol)
        for submission in submissions:
            list(current_counts(scope, [submission]))
    while summaries.catch_up(dataset, dataset.images.all(), _SECONDS_LOCKED):
        time.sleep(_SECONDS_FREE)
