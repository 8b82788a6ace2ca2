"""The data folder: database, images and secret key."""

import os
import secrets
from pathlib import Path

import platformdirs


def data_folder() -> Path:
    folder = Path(os.environ.get("BLOCKMARK_HOME") or platformdirs.user_data_dir("blockmark"))
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    return folder.resolve()


def secret_key(folder: Path) -> str:
    path = folder / "secret_key"
    if not path.exists():
        path.touch(mode=0o600)
        path.write_text(secrets.token_urlsafe(50))
    return path.read_text()
