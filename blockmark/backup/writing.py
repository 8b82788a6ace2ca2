"""Making a backup while the site is in use."""

import os
import tempfile
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import msgspec
from django.apps import apps
from django.conf import settings
from django.core.files.storage import default_storage
from django.db import DEFAULT_DB_ALIAS, connection, connections, models, transaction
from django.db.migrations.loader import MigrationLoader
from django.utils import timezone
from tqdm import tqdm

from annotator import __version__
from annotator.errors import Refusal
from annotator.images.picture_files import original_name
from annotator.models import Image
from blockmark.backup import archive, tables
from blockmark.database import copy_sqlite

_ATTEMPTS = 3


def write_backup(path: Path) -> list[str]:
    """Write the archive, whole or not at all. Returns the names of any files that the storage has lost."""
    if not path.parent.is_dir():
        raise Refusal(f"There is no folder {path.parent}.")
    if path.exists() and not (path.is_file() and (path.stat().st_size == 0 or archive.is_backup(path))):
        raise Refusal(f"{path} exists and is not a backup, so it was left alone. Name another file.")
    with tempfile.TemporaryDirectory(prefix=f".{path.name}-", dir=path.parent) as folder:
        draft = Path(folder, "draft")
        draft.touch(mode=0o600)
        for _ in range(_ATTEMPTS):
            missing = _write(draft)
            # A file that is no longer needed was deleted after its rows were read: take a later snapshot.
            if not missing or missing <= _file_names(DEFAULT_DB_ALIAS):
                draft.replace(path)
                return sorted(missing)
    raise Refusal("Images or submissions were being deleted throughout the backup. Try again.")


def _write(path: Path) -> set[str]:
    with path.open("wb") as file:
        with zipfile.ZipFile(file, "w", compresslevel=1) as zipped:
            writer = archive.Writer(zipped)
            with _snapshot() as database:
                created_at, names = timezone.now(), _file_names(database)
                for model in tqdm(tables.kept_models(apps), "Tables", unit=" tables", disable=None):
                    writer.add(
                        archive.TABLES + model._meta.label, tables.dump(model, database), compress=True
                    )
            missing = _add_files(writer, names)
            migrations = [node for node in MigrationLoader(None).graph.leaf_nodes() if node[0] in tables.APPS]
            manifest = archive.Manifest(archive.FORMAT, __version__, created_at, migrations, writer.sha256)
            zipped.writestr(archive.MANIFEST, msgspec.json.format(msgspec.json.encode(manifest)))
        file.flush()
        os.fsync(file)
    return missing


@contextmanager
def _snapshot() -> Iterator[str]:
    """The alias of a database that stands still while people go on writing."""
    if connection.vendor == "postgresql":
        with transaction.atomic(), connection.cursor() as cursor:
            cursor.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY")
            yield DEFAULT_DB_ALIAS
        return
    # A reader of SQLite can keep writers waiting, and a copy takes far less time than a dump.
    with tempfile.TemporaryDirectory(prefix="snapshot-", dir=settings.HOME) as folder:
        copy = connections["snapshot"] = connection.copy("snapshot")
        copy.settings_dict["NAME"] = Path(folder, "database")
        copy_sqlite(copy.settings_dict["NAME"])
        try:
            yield copy.alias
        finally:
            copy.close()
            del connections["snapshot"]


def _file_names(database: str) -> set[str]:
    """The files that rows refer to. Thumbnails and the like are made again when they are asked for."""
    names = set(map(original_name, Image.objects.using(database).values_list("sha256", flat=True)))
    for model in tables.kept_models(apps):
        for field in model._meta.concrete_fields:
            if isinstance(field, models.FileField):
                names.update(
                    filter(None, model._base_manager.using(database).values_list(field.name, flat=True))
                )
    return names


def _add_files(writer: archive.Writer, names: set[str]) -> set[str]:
    missing = set()
    for name in tqdm(sorted(names), "Files", unit=" files", disable=None):
        try:
            file = default_storage.open(name)
        except FileNotFoundError:
            missing.add(name)
            continue
        with file:
            writer.add(archive.FILES + name, file.chunks(1 << 20), compress=False)
    return missing
