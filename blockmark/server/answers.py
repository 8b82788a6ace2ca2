"""Getting Django's whole answer to a request, so that sending it takes no thread and no query."""

import io
import logging
import tempfile
from collections.abc import Iterable
from functools import cache
from http import HTTPStatus
from typing import IO, Any, NamedTuple
from wsgiref.types import WSGIEnvironment
from wsgiref.util import FileWrapper

from django.core.handlers.wsgi import WSGIHandler, WSGIRequest
from django.http import HttpResponse

from annotator.web import error_pages

IN_MEMORY_BYTES = 1 << 20
CHUNK_BYTES = 1 << 18

logger = logging.getLogger(__name__)


class Answer(NamedTuple):
    status: int
    headers: list[tuple[str, str]]
    body: IO[bytes]  # Whoever sends it closes it.


def spool() -> IO[bytes]:
    """Holds a body: in memory while it is small, and then in a file that no crash can leave behind."""
    return tempfile.SpooledTemporaryFile(IN_MEMORY_BYTES)


def answer(environ: WSGIEnvironment) -> Answer:
    status, headers = 0, []

    def start_response(line: str, given: list[tuple[str, str]], *_: Any) -> Any:
        nonlocal status, headers
        status, headers = int(line[:3]), given

    chunks: Any = _handler()(environ | {"wsgi.file_wrapper": FileWrapper}, start_response)
    if isinstance(chunks, FileWrapper):
        return Answer(status, headers, chunks.filelike)
    try:
        if environ["REQUEST_METHOD"] == "HEAD":
            return Answer(status, headers, io.BytesIO())
        return _spooled(status, headers, chunks)
    except Exception:
        logger.exception("The answer to %s could not be completed", environ["PATH_INFO"])
        return answer_of(error_pages.server_error(request_of(environ)))
    finally:
        chunks.close()


def request_of(environ: WSGIEnvironment) -> WSGIRequest:
    """Enough of a request to choose between an error page and JSON."""
    return WSGIRequest(environ | {"wsgi.input": io.BytesIO()})


def answer_of(response: HttpResponse) -> Answer:
    response["Content-Length"] = len(response.content)
    return Answer(response.status_code, list(response.items()), io.BytesIO(response.content))


def _spooled(status: int, headers: list[tuple[str, str]], chunks: Iterable[bytes]) -> Answer:
    body = spool()
    for chunk in chunks:
        body.write(chunk)
    if status not in (HTTPStatus.NO_CONTENT, HTTPStatus.NOT_MODIFIED):
        headers = [header for header in headers if header[0].lower() != "content-length"]
        headers.append(("Content-Length", str(body.tell())))
    body.seek(0)
    return Answer(status, headers, body)


@cache
def _handler() -> WSGIHandler:
    return WSGIHandler()
