"""Middleware for forms that reach the server twice, or whose address is opened as a page.

A form that succeeds answers with a redirect, so reloading the next page repeats nothing. In the browser,
`static/js/forms.js` stops the second click of a double click.
"""

import hashlib
from collections.abc import Callable
from http import HTTPStatus
from pathlib import PurePosixPath
from time import monotonic, sleep
from typing import TypeAlias

from django.conf import settings
from django.core.cache.backends.locmem import LocMemCache
from django.http import HttpRequest, HttpResponseBase, HttpResponseRedirect
from django.urls import is_valid_path
from django.utils.encoding import escape_uri_path

from annotator.web import error_pages

Handler: TypeAlias = Callable[[HttpRequest], HttpResponseBase]

PATIENCE_SECONDS = 20
_LARGEST_FORM = 1 << 20
_UNDER_WAY = "under way"

# In memory, since an answer may carry a new token, which must not be stored. Each server has its own.
_answers = LocMemCache("answers to forms", {"TIMEOUT": 60})


def handle_forms_once(get_response: Handler) -> Handler:
    """A form that comes again within a minute gets its first answer again, and changes nothing.

    It stands outside the session and the CSRF check. A browser drops the first answer when it sends a form
    again, so the second must set the same cookies; and signing in makes the form's CSRF token invalid.
    """

    def middleware(request: HttpRequest) -> HttpResponseBase:
        if not (form := _content_of_form(request)):
            return get_response(request)
        # For the same browser only, or another site could have its visitors repeat its own sign-in.
        browser = request.COOKIES.get(settings.CSRF_COOKIE_NAME, "")
        key = _key(browser, form)
        if earlier := _claim(request, key):
            return earlier
        _forget_previous(browser, key)
        response = None
        try:
            response = get_response(request)
        finally:
            if isinstance(response, HttpResponseRedirect):
                _answers.set(key, response)
                if renewed := response.cookies.get(settings.CSRF_COOKIE_NAME):
                    _answers.set(_key(renewed.value, form), response)
            else:
                _answers.delete(key)
        return response

    return middleware


def _content_of_form(request: HttpRequest) -> bytes | None:
    """Django masks the CSRF token afresh for each page, so the same form from a new page differs."""
    is_small = int(request.META.get("CONTENT_LENGTH") or 0) <= _LARGEST_FORM
    if request.method != "POST" or error_pages.is_call(request) or not is_small:
        return None
    if b"csrfmiddlewaretoken" not in request.body:
        return None
    boundary = (request.content_params or {}).get("boundary", "")  # It is new each time.
    return f"{request.get_full_path()}\n".encode() + request.body.replace(boundary.encode(), b"")


def _claim(request: HttpRequest, key: str) -> HttpResponseBase | None:
    """None if this request is the first with its form. Otherwise its answer, once the first has one."""
    deadline = monotonic() + PATIENCE_SECONDS
    while not _answers.add(key, _UNDER_WAY):
        if isinstance(first := _answers.get(key), HttpResponseBase):
            return first
        if monotonic() > deadline:
            detail = "This was sent a moment ago, and is still being done. Go back, and reload in a while."
            return error_pages.answer(request, HTTPStatus.CONFLICT, "Still at work", detail)
        sleep(0.02)
    return None


def _forget_previous(browser: str, key: str) -> None:
    """After another form, a browser's earlier one is meant anew, as in exclude, include, back, exclude."""
    latest = _key(browser, b"")
    previous = _answers.get(latest)
    if previous not in (None, key) and _answers.get(previous) != _UNDER_WAY:
        _answers.delete(previous)
    _answers.set(latest, key)


def _key(browser: str, form: bytes) -> str:
    return hashlib.sha256(f"{browser!r}".encode() + form).hexdigest()


def lead_back_to_pages(get_response: Handler) -> Handler:
    """Opening an address that only takes a form leads to the page above it, as after signing in again."""

    def middleware(request: HttpRequest) -> HttpResponseBase:
        response = get_response(request)
        if response.status_code != HTTPStatus.METHOD_NOT_ALLOWED or error_pages.is_call(request):
            return response
        if request.method in ("GET", "HEAD"):
            above = (f"{parent}/".replace("//", "/") for parent in PurePosixPath(request.path).parents)
            return HttpResponseRedirect(escape_uri_path(next(filter(is_valid_path, above))))
        refusal = error_pages.answer(
            request, HTTPStatus.METHOD_NOT_ALLOWED, "Nothing was saved", "This page takes no form."
        )
        refusal["Allow"] = response["Allow"]
        return refusal

    return middleware
