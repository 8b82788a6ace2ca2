"""The data folder: database, images and secret key."""

import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import platformdirs
from django.core.files import locks

from annotator.errors import Refusal


def data_folder() -> Path:
    folder = Path(os.environ.get("BLOCKMARK_HOME") or platformdirs.user_data_dir("blockmark")).expanduser()
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        (folder / "lock").touch()
    except OSError as error:
        raise Refusal(
            f"The data folder {folder} cannot be written ({error.strerror}). Name another in BLOCKMARK_HOME."
        ) from error
    return folder.resolve()


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    """Keep other processes waiting. The lock ends with the process, even a killed one."""
    with (folder / "lock").open("a") as file:
        locks.lock(file, locks.LOCK_EX)
        yield


def sqlite_file(folder: Path) -> Path:
    path = folder / "blockmark.sqlite3"
    if not path.exists():
        path.touch(mode=0o600)  # It holds sessions, and a folder made by hand may be open to others.
    return path


def secret_key(folder: Path) -> str:
    path = folder / "secret_key"
    if not path.exists():
        with locked(folder):
            if not path.exists():
                draft = path.with_suffix(".new")
                draft.touch(mode=0o600)
                draft.write_text(secrets.token_urlsafe(50))
                draft.replace(path)
    return path.read_text()
