"""How to write to a dataset."""

import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext

from django.db import connection, transaction
from django.db.models import F, Model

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


def update_all(rows: Sequence[Model], names: Sequence[str]) -> None:
    """Store these fields of many rows. `bulk_update` is slow, with an expression for each value."""
    if not rows:
        return
    meta, quote = rows[0]._meta, connection.ops.quote_name
    fields = [field for field in meta.concrete_fields if field.name in names]
    columns = ", ".join(f"{quote(str(field.column))} = %s" for field in fields)
    values = [
        [*(field.get_prep_value(field.value_from_object(row)) for field in fields), row.pk] for row in rows
    ]
    with connection.cursor() as cursor:
        cursor.executemany(f"UPDATE {quote(meta.db_table)} SET {columns} WHERE id = %s", values)
