"""Receiving a request's body and sending an answer's. However slow a client is, it holds no thread."""

import asyncio
from contextlib import suppress
from typing import IO
from wsgiref.types import WSGIEnvironment

from asgiref.typing import ASGIReceiveCallable, ASGISendCallable

from blockmark.server.answers import CHUNK_BYTES, IN_MEMORY_BYTES, Answer, spool

# How long a client may stall. People pause downloads, and come back to them.
RECEIVING_SECONDS, SENDING_SECONDS = 2 * 60, 60 * 60


class ClientLeft(Exception):
    pass


class Body:
    """A request's body, as far as it has been asked for."""

    def __init__(self, environ: WSGIEnvironment, receive: ASGIReceiveCallable) -> None:
        self._receive, self._file, self._received = receive, spool(), 0
        self._is_whole = environ["REQUEST_METHOD"] in ("GET", "HEAD")
        self._declared = 0 if self._is_whole else int(environ.get("CONTENT_LENGTH") or 0)

    @property
    def size(self) -> int:
        """At least, while it is not whole."""
        return max(self._declared, self._received)

    async def fits(self, limit: int) -> bool:
        """Receive all of it, unless it is known to be larger than this."""
        while not self._is_whole and self.size <= limit:
            async with asyncio.timeout(RECEIVING_SECONDS):
                message = await self._receive()
            if message["type"] != "http.request":
                raise ClientLeft
            self._received += len(message["body"])
            self._is_whole = not message["more_body"]
            if self._received <= IN_MEMORY_BYTES:
                self._file.write(message["body"])
            else:
                await asyncio.to_thread(self._file.write, message["body"])
        return self.size <= limit

    def rewound(self) -> IO[bytes]:
        self._file.seek(0)
        return self._file

    async def until_client_leaves(self) -> None:
        while (await self._receive())["type"] != "http.disconnect":
            pass

    def close(self) -> None:
        with suppress(OSError):  # On a full disk, closing tries the failed write again.
            self._file.close()


async def send_answer(answer: Answer, send: ASGISendCallable) -> None:
    headers = [(name.encode("latin-1"), value.strip().encode("latin-1")) for name, value in answer.headers]
    with answer.body, suppress(TimeoutError):
        await send(
            {"type": "http.response.start", "status": answer.status, "headers": headers, "trailers": False}
        )
        chunk = answer.body.read(CHUNK_BYTES)
        while len(chunk) == CHUNK_BYTES:
            async with asyncio.timeout(SENDING_SECONDS):
                await send({"type": "http.response.body", "body": chunk, "more_body": True})
            chunk = await asyncio.to_thread(answer.body.read, CHUNK_BYTES)
        await send({"type": "http.response.body", "body": chunk, "more_body": False})
