"""How the REST calls take files and the options that go with them."""

import codecs
import io
import tempfile
import threading
from dataclasses import dataclass
from functools import cached_property, partial
from typing import IO, Any

import msgspec
from django.core.files.base import ContentFile, File
from django.core.files.uploadedfile import UploadedFile
from django.core.files.uploadhandler import FileUploadHandler
from django.http import HttpRequest, QueryDict
from rest_framework.exceptions import UnsupportedMediaType
from rest_framework.fields import BooleanField
from rest_framework.parsers import BaseParser, MultiPartParser
from rest_framework.request import Request

from annotator import limits
from annotator.errors import Refusal
from annotator.formats.documents import parse_json
from annotator.reading import Entry, Reading, ReadingOptions, entries_in, read_json, read_shapes
from annotator.uploads import originals
from annotator.uploads.catalogue import Catalogue
from annotator.web.api_defaults import UploadThrottle
from annotator.web.rest import DatasetView


@dataclass(frozen=True)
class Upload:
    """Files or a JSON body, with the form's fields and the query's parameters."""

    files: "list[UploadedFile[bytes]]"
    body: bytes | None
    fields: dict[str, str]

    @property
    def options(self) -> ReadingOptions:
        return ReadingOptions.of(self.fields)

    @property
    def dry_run(self) -> bool:
        value = self.fields.get("dry_run", "false").lower()
        if value not in ("", *BooleanField.TRUE_VALUES, *BooleanField.FALSE_VALUES):
            raise Refusal("dry_run: use true or false.")
        return value not in BooleanField.FALSE_VALUES

    @cached_property
    def entries(self) -> list[Entry]:
        if not self.files:
            raise Refusal("file: no file came. Send multipart form data; with curl, -F file=@PATH.")
        files = [(file.name or "", file.file) for file in self.files if file.file]
        return entries_in(files, encoding=self.options.encoding)

    def original(self) -> "File[bytes]":
        if self.body is not None:
            return ContentFile(self.body, "detections.json")
        return self.files[0] if len(self.files) == 1 else originals.packed(self.entries)

    def read_shapes(self, catalogue: Catalogue, *, truth: bool, frame: str | None = None) -> Reading:
        options = ReadingOptions.of(self.fields | {"frame": frame}) if frame else self.options
        outlines = None if truth else catalogue.some_outlines()
        if self.body is not None:
            return read_json(self.body, catalogue.images, options, truth=truth, outlines=outlines)
        return read_shapes(self.entries, catalogue.images, options, truth=truth, outlines=outlines)

    def with_fields_of_body(self) -> "Upload":
        """A JSON body that lists shapes may name its method, and ask for a dry run."""
        head = parse_json(self.body or b"{}", _Head, "The request")
        given = {
            name: str(value) for name, value in msgspec.structs.asdict(head).items() if value is not None
        }
        return Upload(self.files, self.body, self.fields | given)


class _Head(msgspec.Struct):
    method: str | None = None
    dry_run: bool | None = None


class _LazyJSONParser(BaseParser):
    """Leaves the body unread. A request lingers until the collector comes, and would keep it in memory."""

    media_type = "application/json"

    def parse(self, stream: IO[Any], media_type: Any = None, parser_context: Any = None) -> Any:
        return partial(_read_body, stream)


def _read_body(stream: IO[bytes]) -> bytes:
    body = stream.read(limits.FILE_BYTES + 1)
    if len(body) > limits.FILE_BYTES:
        raise Refusal(f"The body is over the limit of {limits.FILE_BYTES // limits.MB} MB. Send less.")
    return body.removeprefix(codecs.BOM_UTF8)


class UploadView(DatasetView):
    parser_classes = [MultiPartParser, _LazyJSONParser]
    throttle_classes = [UploadThrottle]

    def initialize_request(self, request: HttpRequest, *args: Any, **kwargs: Any) -> Request:
        request.upload_handlers = [_Spool()]
        return super().initialize_request(request, *args, **kwargs)

    def upload(self) -> Upload:
        try:
            data: Any = self.request.data
        except UnsupportedMediaType:
            remedy = "Send multipart form data (curl -F file=@PATH), or JSON as application/json."
            raise UnsupportedMediaType("", f"This kind of body cannot be read. {remedy}") from None
        form = data.dict() if isinstance(data, QueryDict) else {}
        fields = {name: value for name, value in form.items() if isinstance(value, str)}
        body = data() if callable(data) else None
        return Upload(self.request.FILES.getlist("file"), body, self.request.query_params.dict() | fields)


class _Spool(FileUploadHandler):
    """Writes all the files of a request into one. Django opens one for each, and a folder has too many."""

    def __init__(self) -> None:
        super().__init__()
        self.spool = tempfile.SpooledTemporaryFile(2 << 20)  # noqa: SIM115
        self.lock = threading.Lock()

    def receive_data_chunk(self, raw_data: bytes, start: int) -> None:
        self.spool.write(raw_data)

    def file_complete(self, file_size: int) -> "UploadedFile[bytes]":
        part = _Part(self.spool, self.lock, self.spool.tell() - file_size, file_size)
        return UploadedFile(io.BufferedReader(part, 1), self.file_name, size=file_size)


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
