"""A request's line and headers, as WSGI gives them to Django."""

import os
from urllib.parse import unquote_to_bytes
from wsgiref.types import WSGIEnvironment

from asgiref.typing import HTTPScope
from django.conf import settings


def environ_of(scope: HTTPScope) -> WSGIEnvironment:
    host, port = scope["server"] or ("localhost", None)
    environ: WSGIEnvironment = {
        "REQUEST_METHOD": scope["method"],
        "PATH_INFO": unquote_to_bytes(scope["raw_path"]).decode("latin-1"),
        "QUERY_STRING": scope["query_string"].decode("latin-1"),
        "SERVER_NAME": host,
        "SERVER_PORT": str(port),
        "SERVER_PROTOCOL": f"HTTP/{scope['http_version']}",
        "REMOTE_ADDR": scope["client"][0] if scope["client"] else "",
        "wsgi.url_scheme": "http",
    }
    for name, value in scope["headers"]:
        if b"_" in name:
            continue  # It would pass for the header that has a hyphen there, which a proxy vouches for.
        key = name.decode("latin-1").upper().replace("-", "_")
        key = key if key in ("CONTENT_LENGTH", "CONTENT_TYPE") else f"HTTP_{key}"
        text, comma = value.decode("latin-1"), "; " if key == "HTTP_COOKIE" else ", "
        environ[key] = environ[key] + comma + text if key in environ else text
    if "HTTP_TRANSFER_ENCODING" in environ:
        environ.pop("CONTENT_LENGTH", None)  # The body is as long as its chunks.
    if settings.SITE_URL:
        environ["wsgi.url_scheme"] = settings.SITE_URL.scheme
        _believe_proxy(environ)
    return environ


def _believe_proxy(environ: WSGIEnvironment) -> None:
    if (os.environ.get("BLOCKMARK_PROXY") or "127.0.0.1") not in ("*", environ["REMOTE_ADDR"]):
        return
    # The proxy adds the last address. Any before it are only what the caller said.
    if caller := environ.get("HTTP_X_FORWARDED_FOR", "").rpartition(",")[2].strip():
        has_port = caller.count(":") == 1 or "]:" in caller
        environ["REMOTE_ADDR"] = (caller.rpartition(":")[0] if has_port else caller).strip("[]")
    if (scheme := environ.get("HTTP_X_FORWARDED_PROTO", "").lower()) in ("http", "https"):
        environ["wsgi.url_scheme"] = scheme
