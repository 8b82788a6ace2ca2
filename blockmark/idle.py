"""Putting to use the time in which nobody asks the server for anything."""

import threading
import time
from collections.abc import Callable
from contextlib import closing, suppress
from typing import Any, Self

from django.core.signals import request_finished, request_started
from django.db import close_old_connections, connection

LULL = 1.0  # Seconds without a request.


class Interrupted(BaseException):
    """Like a cancellation, it passes through code that catches errors."""


class IdleWorker:
    """Within `with`, calls `work` again and again during lulls, and abandons it when a request comes.

    It is abandoned at its next query outside a transaction, so it must keep its progress in the database.
    """

    def __init__(self, work: Callable[[], None], lull: float = LULL) -> None:
        self._work, self._lull = work, lull
        self._thread = threading.Thread(target=self._run, name="idle", daemon=True)
        self._stopping = threading.Event()
        self._lock = threading.Lock()
        self._requests, self._last_answer = 0, time.monotonic()

    def __enter__(self) -> Self:
        request_started.connect(self._on_start)
        request_finished.connect(self._on_finish)
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._stopping.set()
        self._thread.join(timeout=5)  # It may be waiting for a lock.
        request_started.disconnect(self._on_start)
        request_finished.disconnect(self._on_finish)

    def _on_start(self, **_: object) -> None:
        with self._lock:
            self._requests += 1

    def _on_finish(self, **_: object) -> None:
        with self._lock:
            self._requests -= 1
            self._last_answer = time.monotonic()

    def _run(self) -> None:
        with closing(connection), connection.execute_wrapper(self._give_way):
            while not self._stopping.wait(self._lull):
                if not self._requests and time.monotonic() - self._last_answer >= self._lull:
                    close_old_connections()
                    with suppress(Interrupted):
                        self._work()

    def _give_way(self, execute: Callable[..., Any], *query: Any) -> Any:
        # Python runs one thread at a time, so going on would slow the request down.
        if (self._requests or self._stopping.is_set()) and not connection.in_atomic_block:
            raise Interrupted
        return execute(*query)
