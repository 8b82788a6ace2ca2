"""Django's default storage: this site's folder of the storage named `shared`."""

import logging
from contextlib import suppress
from datetime import datetime
from functools import cached_property
from typing import Any

from django.core.cache import cache
from django.core.files import File
from django.core.files.storage import Storage, storages

from blockmark.storage import sharing

_SURE_FOR_SECONDS = 1

logger = logging.getLogger(__name__)


class SiteStorage(Storage):
    """It deletes nothing while another site may be using the same files."""

    _has_marked = _has_warned = False

    @cached_property
    def _shared(self) -> Storage:
        return storages["shared"]

    @cached_property
    def _folder(self) -> str:
        return sharing.folder()

    def _open(self, name: str, mode: str = "rb") -> "File[Any]":
        return self._shared.open(self._folder + name, mode)

    def _save(self, name: str, content: "File[Any]") -> str:
        if not self._has_marked:
            sharing.leave_mark()
            self._has_marked = True
        self._shared.save(self._folder + name, content)
        return name

    def delete(self, name: str) -> None:
        if not cache.get_or_set("sharers", sharing.others, _SURE_FOR_SECONDS):
            self._shared.delete(self._folder + name)
        elif not self._has_warned:
            logger.warning("No files are deleted, as another site may need them. See 'blockmark storage'.")
            self._has_warned = True

    def get_available_name(self, name: str, max_length: int | None = None) -> str:
        """Files are named after their content or at random, so writing to a name twice does no harm."""
        return name

    def exists(self, name: str) -> bool:
        return self._shared.exists(self._folder + name)

    def listdir(self, path: str) -> tuple[list[str], list[str]]:
        with suppress(FileNotFoundError):  # A bucket has no folders to miss.
            return self._shared.listdir(self._folder + path)
        return [], []

    def size(self, name: str) -> int:
        return self._shared.size(self._folder + name)

    def get_modified_time(self, name: str) -> datetime:
        return self._shared.get_modified_time(self._folder + name)
