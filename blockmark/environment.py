"""The settings that depend on where Blockmark runs."""

import hashlib
import importlib.util
import os
import sqlite3
from pathlib import Path
from typing import Any
from urllib.parse import SplitResult, urlsplit

import dj_database_url
import django
import drf_spectacular_sidecar
from django.utils.functional import SimpleLazyObject
from django.utils.module_loading import import_string

from annotator.errors import Refusal
from blockmark import home

SQLITE = "django.db.backends.sqlite3"
POSTGRESQL = "django.db.backends.postgresql"


def site_url() -> SplitResult | None:
    """The address that people use, where it is not the one that the server listens on."""
    if not (text := os.environ.get("BLOCKMARK_URL")):
        return None
    url = urlsplit(text.rstrip("/"))
    if url.scheme not in ("http", "https") or not url.hostname or url.path:
        raise Refusal("BLOCKMARK_URL must be an address with no path, such as https://blockmark.example.org.")
    return url


def database(folder: Path) -> dict[str, Any]:
    unusable = Refusal("DATABASE_URL must look like postgres://USER:PASSWORD@HOST:5432/NAME.")
    config: dict[str, Any]
    if url := os.environ.get("DATABASE_URL"):
        try:
            config = dict(dj_database_url.parse(url))
        except ValueError:
            raise unusable from None
    else:
        config = {"ENGINE": SQLITE, "NAME": str(home.sqlite_file(folder))}

    if config["ENGINE"] == SQLITE:
        journal = journal_mode(sqlite3.sqlite_version_info)
        # A write that outgrows the cache locks readers out until it ends, so let the cache grow to 64 MB.
        pragmas = f"PRAGMA journal_mode={journal}; PRAGMA synchronous=FULL; PRAGMA cache_spill=16000"
        config["OPTIONS"] = {"transaction_mode": "IMMEDIATE", "timeout": 60, "init_command": pragmas}
    elif config["ENGINE"] == POSTGRESQL:
        _require("psycopg", extra="postgres", because="DATABASE_URL")
        config["OPTIONS"] = {"connect_timeout": 5} | config.get("OPTIONS", {})
    else:
        raise unusable
    return config | {"CONN_MAX_AGE": None, "CONN_HEALTH_CHECKS": True}


def journal_mode(version: tuple[int, int, int]) -> str:
    """The write-ahead log is faster, but older versions have a race in resetting it that corrupts data."""
    mended = version >= (3, 51, 3) or (3, 50, 7) <= version < (3, 51) or (3, 44, 6) <= version < (3, 45)
    return "WAL" if mended else "TRUNCATE"


def secret_key(folder: Path, engine: str) -> object:
    if key := os.environ.get("BLOCKMARK_SECRET_KEY"):
        return key
    if engine == SQLITE:
        return home.secret_key(folder)
    # Servers that share a database must share a key, and it can only be asked once Django has started.
    return SimpleLazyObject(lambda: import_string("blockmark.database.shared_secret_key")())


def file_storage() -> dict[str, Any]:
    if not (bucket := os.environ.get("BLOCKMARK_S3_BUCKET")):
        return {"BACKEND": "annotator.images.storage.AtomicFileStorage"}
    _require("storages", extra="s3", because="BLOCKMARK_S3_BUCKET")
    options = {
        "bucket_name": bucket,
        "endpoint_url": os.environ.get("BLOCKMARK_S3_ENDPOINT") or None,
        "max_memory_size": 8 << 20,
    }
    return {"BACKEND": "storages.backends.s3.S3Storage", "OPTIONS": options}


def static_url(folder: Path) -> str:
    """Changes with any static file. Browsers may then keep them for good, modules' imports included."""
    digest = hashlib.sha256(f"{django.__version__} {drf_spectacular_sidecar.__version__}".encode())
    for path in sorted(folder.rglob("*.*")):
        digest.update(path.read_bytes())
    return f"/static/{digest.hexdigest()[:10]}/"


def _require(module: str, extra: str, because: str) -> None:
    if not importlib.util.find_spec(module):
        raise Refusal(f"{because} is set, which needs Blockmark installed as 'blockmark[{extra}]'.")
