"""What happens to every request."""

import logging
import time
from collections.abc import Callable
from http import HTTPStatus
from typing import TypeAlias

from django.conf import settings
from django.http import HttpRequest, HttpResponseBase
from django.middleware.common import CommonMiddleware
from django.middleware.gzip import GZipMiddleware
from django.utils.encoding import escape_uri_path

from annotator.web import error_pages

Handler: TypeAlias = Callable[[HttpRequest], HttpResponseBase]

SLOW_SECONDS = 2
STRANGERS_FORM_BYTES = 1 << 20
logger = logging.getLogger("blockmark.requests")


def log_requests(get_response: Handler) -> Handler:
    def middleware(request: HttpRequest) -> HttpResponseBase:
        start = time.perf_counter()
        response = get_response(request)
        log_request(request, response, start)
        return response

    return middleware


def log_request(request: HttpRequest, response: HttpResponseBase, start: float) -> None:
    """Failed and slow requests are always logged, and the rest on demand."""
    seconds = time.perf_counter() - start
    if response.status_code >= HTTPStatus.BAD_REQUEST or seconds > SLOW_SECONDS or settings.LOG_EVERY_REQUEST:
        address, path = request.META.get("REMOTE_ADDR"), escape_uri_path(request.path)
        logger.info(
            "%s %s %s %d %.0f ms", address, request.method, path, response.status_code, seconds * 1000
        )


def screen_requests(get_response: Handler) -> Handler:
    """Turn away what no view should have to think about."""

    def middleware(request: HttpRequest) -> HttpResponseBase:
        # No name holds a NUL, and PostgreSQL raises an error when asked about one.
        if "\0" in request.path or "%00" in request.META.get("QUERY_STRING", ""):
            detail = "The address holds a NUL character."
            return error_pages.answer(request, HTTPStatus.BAD_REQUEST, "Bad request", detail)
        # The API checks its caller before it reads a body, but a page's form is read into memory first.
        is_large = int(request.META.get("CONTENT_LENGTH") or 0) > STRANGERS_FORM_BYTES
        if is_large and not request.path.startswith("/api/") and not request.user.is_authenticated:
            detail = "Sign in, and then send it again."
            return error_pages.answer(request, HTTPStatus.REQUEST_ENTITY_TOO_LARGE, "Too large", detail)
        return get_response(request)

    return middleware


class SlashForReads(CommonMiddleware):
    """Adds a missing last slash, but not to a write: clients repeat it as a GET, which seems to succeed."""

    def should_redirect_with_slash(self, request: HttpRequest) -> bool:
        return request.method in ("GET", "HEAD") and super().should_redirect_with_slash(request)


class Compression(GZipMiddleware):
    """Compresses text that has a network to cross. Pictures and archives would only cost time."""

    TEXT = ("text/", "application/json", "application/vnd.oai.openapi", "image/svg")

    def process_response(self, request: HttpRequest, response: HttpResponseBase) -> HttpResponseBase:
        helps = (
            response.status_code == HTTPStatus.OK
            and request.META.get("REMOTE_ADDR") not in ("127.0.0.1", "::1")
            and response.get("Content-Type", "").startswith(self.TEXT)
            and (response.streaming or int(response.get("Content-Length", "0")) > 1400)
        )
        return super().process_response(request, response) if helps else response
