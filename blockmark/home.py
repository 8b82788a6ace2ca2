"""The data folder: database, files and secret key. Naming it makes nothing, as it may be mistyped."""

import os
import secrets
from pathlib import Path

import platformdirs

SQLITE_FILE, FILES, _SECRET_KEY = "blockmark.sqlite3", "files", "secret_key"


def data_folder() -> Path:
    return (
        Path(os.environ.get("BLOCKMARK_HOME") or platformdirs.user_data_dir("blockmark"))
        .expanduser()
        .resolve()
    )


def make_secret_key(folder: Path) -> None:
    """Unless there is one. Call it with the schema's lock held."""
    path = folder / _SECRET_KEY
    if not path.exists():
        draft = path.with_suffix(".new")
        draft.touch(mode=0o600)
        draft.write_text(secrets.token_urlsafe(50))
        draft.replace(path)


def secret_key(folder: Path) -> str | None:
    path = folder / _SECRET_KEY
    return path.read_text() if path.exists() else None
