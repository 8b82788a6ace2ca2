"""How to write to a dataset."""

from collections.abc import Iterator
from contextlib import contextmanager

from django.db import connection, transaction
from django.db.models import F

from annotator.errors import Conflict
from annotator.models import Dataset


@contextmanager
def writing(dataset: Dataset, *, changes_scores: bool = True) -> Iterator[None]:
    """A transaction that has the dataset to itself, on any database and across servers.

    Within it `dataset` is current, and its `revision` is the one that this change will have. Saves wait
    for it, on SQLite those of other datasets too, but each gets in before the same writer's next transaction
    (see `blockmark.sqlite3`). So long work need only keep each of its transactions short.
    """
    with transaction.atomic():
        row, step = Dataset.objects.filter(pk=dataset.pk), int(changes_scores)
        # Updating the row is what locks it. It need be read again only if somebody has written since.
        if row.filter(revision=dataset.revision).update(revision=dataset.revision + step):
            dataset.revision += step
        elif row.update(revision=F("revision") + step):
            dataset.refresh_from_db()
        else:
            raise Conflict(f"The dataset {dataset.slug} has been deleted.")
        yield


def empty_sqlite_log() -> None:
    """Move the latest writes into the database's file, which only then shrinks. It waits for no reader."""
    if connection.vendor == "sqlite":
        with connection.cursor() as cursor:
            (patience,) = cursor.execute("PRAGMA busy_timeout").fetchone()
            cursor.execute("PRAGMA busy_timeout=0")
            try:
                cursor.execute("PRAGMA wal_checkpoint(TRUNCATE)")
            finally:
                cursor.execute(f"PRAGMA busy_timeout={patience}")
