"""Reading the files of a multipart request, each with the folders in its name."""

import io
import re
import tempfile
import threading
from typing import IO, Any

from django.core.files.uploadedfile import UploadedFile
from django.core.files.uploadhandler import FileUploadHandler
from django.http import multipartparser
from rest_framework import parsers
from rest_framework.exceptions import ParseError


class SentFile(UploadedFile[bytes]):
    """Its `path` is its place in the folder that was sent, and its `name` the last part of that."""

    def __init__(self, file: IO[bytes], path: str, size: int) -> None:
        super().__init__(file, path, size=size)
        self.path = path


class MultiPartParser(parsers.MultiPartParser):
    def parse(self, stream: Any, media_type: str | None = None, parser_context: Any = None) -> Any:
        parser = _FolderParser(parser_context["request"].META, stream, [_Spool()], parser_context["encoding"])
        try:
            return parsers.DataAndFiles(*parser.parse())
        except multipartparser.MultiPartParserError as error:
            raise ParseError(f"The form cannot be read: {error}") from None


class _FolderParser(multipartparser.MultiPartParser):
    def sanitize_file_name(self, file_name: str) -> str | None:
        """Keeps the folders of a relative path, which Django drops. No file is stored under this name."""
        clean = super().sanitize_file_name
        parts = re.split(r"[/\\]", file_name)
        # The folders of any other path are those of the sender's disk, and say nothing about the upload.
        if ".." in parts or not parts[0] or parts[0].endswith(":") or not clean(parts[-1]):
            return clean(file_name)
        return "/".join(filter(None, map(clean, parts)))


class _Spool(FileUploadHandler):
    """Writes all the files of a request into one. Django opens one for each, and a folder has too many."""

    def __init__(self) -> None:
        super().__init__()
        self.spool = tempfile.SpooledTemporaryFile(2 << 20)  # noqa: SIM115
        self.lock = threading.Lock()

    def receive_data_chunk(self, raw_data: bytes, start: int) -> None:
        self.spool.write(raw_data)

    def file_complete(self, file_size: int) -> SentFile:
        part = _Part(self.spool, self.lock, self.spool.tell() - file_size, file_size)
        return SentFile(io.BufferedReader(part, 1), self.file_name or "", file_size)


class _Part(io.RawIOBase):
    """One file of a spool. Django closes them all when the request ends."""

    def __init__(self, spool: IO[bytes], lock: threading.Lock, start: int, size: int) -> None:
        self.spool, self.lock, self.start, self.size, self.place = spool, lock, start, size, 0

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        place = offset + (0, self.place, self.size)[whence]
        if place < 0:
            raise OSError("That is before the start of the file.")
        self.place = place
        return place

    def readinto(self, buffer: Any) -> int:
        data = self._next(len(buffer))
        buffer[: len(data)] = data
        return len(data)

    def readall(self) -> bytes:
        return self._next(self.size)

    def close(self) -> None:
        self.spool.close()
        super().close()

    def _next(self, count: int) -> bytes:
        if self.place >= self.size:
            return b""
        with self.lock:
            self.spool.seek(self.start + self.place)
            data = self.spool.read(min(count, self.size - self.place))
        self.place += len(data)
        return data
