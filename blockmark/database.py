"""Creating and migrating the database, safely for any number of processes at once."""

import secrets
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from django.conf import settings
from django.core.management import call_command
from django.db import connection
from django.db.migrations.executor import MigrationExecutor
from django.utils import timezone

from annotator.errors import Refusal
from blockmark import home
from blockmark.models import SiteValue

OWN_APPS = {"annotator", "blockmark", "scoring"}
_ADVISORY_LOCK = int.from_bytes(b"blkmark")


def prepare() -> None:
    with schema_lock():
        migrate()


@contextmanager
def schema_lock() -> Iterator[None]:
    if connection.vendor == "sqlite":
        with home.locked(settings.HOME):
            yield
        return
    with connection.cursor() as cursor:
        cursor.execute("SELECT pg_advisory_lock(%s)", [_ADVISORY_LOCK])
        try:
            yield
        finally:
            cursor.execute("SELECT pg_advisory_unlock(%s)", [_ADVISORY_LOCK])


def migrate() -> None:
    executor = MigrationExecutor(connection)
    graph, applied = executor.loader.graph, executor.loader.applied_migrations
    if any(app in OWN_APPS and (app, name) not in graph.nodes for app, name in applied):
        raise Refusal("This database was last used by a later release of Blockmark. Upgrade to that release.")
    if not executor.migration_plan(graph.leaf_nodes()):
        return
    if applied and connection.vendor == "sqlite":
        copy_sqlite(settings.HOME / f"before-migration-{timezone.now():%Y%m%d-%H%M%S}.sqlite3")
    call_command("migrate", verbosity=0)


def copy_sqlite(path: Path) -> None:
    """Copy the database as it is at one moment."""
    connection.ensure_connection()
    path.touch(mode=0o600)
    try:
        with closing(sqlite3.connect(path)) as copy, connection.wrap_database_errors:
            connection.connection.backup(copy)
    except BaseException:
        path.unlink(missing_ok=True)
        raise


def site_secret(name: SiteValue.Name) -> str:
    """A random value, made by whichever server first asks for it."""
    return SiteValue.objects.get_or_create(name=name, defaults={"value": secrets.token_urlsafe(40)})[0].value


def shared_secret_key() -> str:
    prepare()
    return site_secret(SiteValue.Name.SECRET_KEY)
