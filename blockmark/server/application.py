"""The production server."""

import ctypes
import ipaddress
import os
import platform
import socket
from collections.abc import Iterable
from typing import Any, cast
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

from django.conf import settings
from django.core.handlers.wsgi import WSGIHandler
from waitress.server import BaseWSGIServer, create_server

from annotator import limits
from annotator.errors import Refusal
from blockmark.server import spooling

# Python runs one thread at a time. These are enough that a few long requests do not hold up the rest.
THREADS = 8
MAX_CONNECTIONS = 500
_M_ARENA_MAX = -8


def application() -> WSGIApplication:
    """Django leaves it to the server to drop the body of an answer to HEAD, and waitress to Django."""
    handler = WSGIHandler()

    def answer(environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        response = handler(environ, start_response)
        if environ["REQUEST_METHOD"] != "HEAD":
            return cast(Iterable[bytes], response)
        response.close()
        return []

    return answer


def share_memory_between_threads() -> None:
    """glibc gives each thread its own heap, which would stay as large as the largest upload it saw."""
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).mallopt(_M_ARENA_MAX, 1)


def listen(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        return socket.create_server((host, port), family=family)
    except (OSError, OverflowError) as error:
        cause = str(getattr(error, "strerror", error)).partition(" (while")[0]
        raise Refusal(f"Cannot listen on {host}, port {port}: {cause}. Change --host or --port.") from error


def address_of(listener: socket.socket) -> str:
    host, port, *_ = listener.getsockname()
    if ipaddress.ip_address(host).is_unspecified:
        host = socket.gethostname()
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


def build(listener: socket.socket) -> BaseWSGIServer:
    if not settings.SITE_URL and listener.getsockname()[0] not in ("127.0.0.1", "::1"):
        # People on the network may know this machine by any name or address.
        settings.ALLOWED_HOSTS = ["*"]
    behind_proxy: dict[str, Any] = {}
    if settings.SITE_URL:
        behind_proxy = {
            "url_scheme": settings.SITE_URL.scheme,
            "trusted_proxy": os.environ.get("BLOCKMARK_PROXY") or "127.0.0.1",
            "trusted_proxy_headers": "x-forwarded-for x-forwarded-proto",
        }
    server = create_server(
        application(),
        sockets=[listener],
        threads=THREADS,
        connection_limit=MAX_CONNECTIONS,
        asyncore_use_poll=True,
        max_request_body_size=limits.UPLOAD_BYTES,
        recv_bytes=1 << 18,
        ident="Blockmark",
        **behind_proxy,
    )
    assert isinstance(server, BaseWSGIServer)  # As there is one socket.
    server.channel_class = spooling.Channel
    return server
