"""Waitress gathers a whole body before Django sees the request. This makes its failures there clear ones."""

import json
from contextlib import suppress
from http import HTTPStatus
from typing import Any

from waitress.buffers import OverflowableBuffer
from waitress.channel import HTTPChannel
from waitress.parser import HTTPRequestParser
from waitress.utilities import Error, RequestEntityTooLarge

from annotator import limits
from annotator.web.error_pages import refusal_body
from annotator.web.outages import DISK_FULL


class _Refused(Error):
    def __init__(self, status: HTTPStatus, detail: str) -> None:
        super().__init__(json.dumps(refusal_body([detail])))
        self.code, self.reason = status.value, status.phrase

    def to_response(self, ident: str | None = None) -> tuple[str, list[tuple[str, str]], Any]:
        return f"{self.code} {self.reason}", [("Content-Type", "application/json")], self.body.encode()


class _Spool(OverflowableBuffer):
    """On a full disk it drops the rest, since most clients listen only once they have sent it all."""

    failed = False

    def append(self, s: bytes) -> None:
        try:
            if not self.failed:
                super().append(s)
        except OSError:
            self.failed = True

    def close(self) -> None:
        with suppress(OSError):  # Closing tries the failed write again.
            super().close()


class _Parser(HTTPRequestParser):
    spool: _Spool | None = None

    def parse_header(self, header_plus: bytes) -> None:
        super().parse_header(header_plus)
        if self.body_rcv is not None:
            self.body_rcv.buf = self.spool = _Spool(self.adj.inbuf_overflow)

    def received(self, data: bytes) -> int:
        consumed = super().received(data)
        if isinstance(self.error, RequestEntityTooLarge):
            detail = f"One upload may be {limits.UPLOAD_BYTES // limits.GB} GB. Send it in parts."
            self.error = _Refused(HTTPStatus.REQUEST_ENTITY_TOO_LARGE, detail)
            self.expect_continue = False  # Or waitress would ask for the body all the same.
        elif self.completed and self.spool is not None and self.spool.failed:
            self.error = _Refused(HTTPStatus.SERVICE_UNAVAILABLE, f"{DISK_FULL} Nothing was stored.")
        return consumed


class Channel(HTTPChannel):
    parser_class = _Parser
