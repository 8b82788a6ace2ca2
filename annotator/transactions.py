"""How to write to a dataset."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext

from django.db import connection, transaction
from django.db.models import F

from annotator.errors import Conflict
from annotator.models import Dataset

# SQLite makes a waiting writer sleep and try again. Queueing for a lock instead shortens the longest waits.
_sqlite_writer = threading.RLock()


@contextmanager
def writing(dataset: Dataset, *, changes_scores: bool = True) -> Iterator[None]:
    """A transaction that has the dataset to itself, on any database and across servers.

    Within it `dataset` is current, and its `revision` is the one that this change will have.
    """
    with _sqlite_writer if connection.vendor == "sqlite" else nullcontext(), transaction.atomic():
        row, step = Dataset.objects.filter(pk=dataset.pk), int(changes_scores)
        # Updating the row is what locks it. It need be read again only if somebody has written since.
        if row.filter(revision=dataset.revision).update(revision=dataset.revision + step):
            dataset.revision += step
        elif row.update(revision=F("revision") + step):
            dataset.refresh_from_db()
        else:
            raise Conflict(f"The dataset {dataset.slug} has been deleted.")
        yield
