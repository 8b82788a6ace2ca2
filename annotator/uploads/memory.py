"""Keeping the server's memory down around large uploads."""

import ctypes
import platform
import threading
from collections.abc import Iterator
from contextlib import contextmanager

_turn = threading.Lock()


@contextmanager
def taking_turns() -> Iterator[None]:
    """Side by side, large uploads would finish no sooner and would need the sum of their memory."""
    with _turn:
        try:
            yield
        finally:
            # glibc keeps what is freed, in pieces too small for the next upload's arrays.
            if platform.libc_ver()[0] == "glibc":
                ctypes.CDLL(None).malloc_trim(0)
