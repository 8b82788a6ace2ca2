"""Receiving a request's body and sending an answer's. However slow a client is, it holds no thread."""

import asyncio
from contextlib import suppress
from typing import IO
from wsgiref.types import WSGIEnvironment

from asgiref.typing import ASGIReceiveCallable, ASGISendCallable

from blockmark.server.answers import CHUNK_BYTES, IN_MEMORY_BYTES, Answer, spool

# How long a client may stall. People pause downloads, and come back to them.
RECEIVING_SECONDS, SENDING_SECONDS = 2 * 60, 60 * 60
LINGERING_SECONDS = 5


class ClientLeft(Exception):
    pass


class Body:
    """A request's body, as far as it has been asked for."""

    def __init__(self, environ: WSGIEnvironment, receive: ASGIReceiveCallable) -> None:
        self._receive, self._file, self._received = receive, spool(), 0
        self.is_whole = environ["REQUEST_METHOD"] in ("GET", "HEAD")
        self._declared = 0 if self.is_whole else int(environ.get("CONTENT_LENGTH") or 0)

    @property
    def size(self) -> int:
        """At least, while it is not whole."""
        return max(self._declared, self._received)

    async def fits(self, limit: int) -> bool:
        """Receive all of it, unless it is known to be larger than this."""
        while not self.is_whole and self.size <= limit:
            async with asyncio.timeout(RECEIVING_SECONDS):
                message = await self._receive()
            if message["type"] != "http.request":
                raise ClientLeft
            self._received += len(message["body"])
            self.is_whole = not message["more_body"]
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

    async def pass_over_rest(self) -> None:
        """Closing the connection while the client still sends could destroy the answer before it is read."""
        with suppress(TimeoutError):
            while not self.is_whole:
                async with asyncio.timeout(LINGERING_SECONDS):
                    self.is_whole = not (await self._receive()).get("more_body")

    def close(self) -> None:
        with suppress(OSError):  # On a full disk, closing tries the failed write again.
            self._file.close()


async def send_answer(answer: Answer, request: Body, send: ASGISendCallable) -> None:
    fields = answer.headers if request.is_whole else [*answer.headers, ("Connection", "close")]
    headers = [(name.encode("latin-1"), value.strip().encode("latin-1")) for name, value in fields]

    async def send_part(content: bytes, *, is_last: bool) -> None:
        async with asyncio.timeout(SENDING_SECONDS):
            await send({"type": "http.response.body", "body": content, "more_body": not is_last})

    with answer.body, suppress(TimeoutError):
        await send(
            {"type": "http.response.start", "status": answer.status, "headers": headers, "trailers": False}
        )
        chunk = answer.body.read(CHUNK_BYTES)
        while len(chunk) == CHUNK_BYTES:
            await send_part(chunk, is_last=False)
            chunk = await asyncio.to_thread(answer.body.read, CHUNK_BYTES)
        await send_part(chunk, is_last=request.is_whole)
        if not request.is_whole:
            await request.pass_over_rest()
            await send_part(b"", is_last=True)
