"""Keeps the live server's requests away from the flush of the test database."""

import threading
from contextlib import closing, contextmanager


class Gate:
    """A WSGI application that lets requests through to another only while it is open.

    A page sends requests even as it closes. On PostgreSQL, one that meets the flush deadlocks with it.
    """

    def __init__(self, application):
        self.application = application
        self.is_open, self.inside = False, 0
        self.changed = threading.Condition()

    def __call__(self, environ, start_response):
        with self.changed:
            if not self.is_open:
                start_response("503 Service Unavailable", [])
                return []
            self.inside += 1
        try:
            with closing(self.application(environ, start_response)) as response:
                return list(response)
        finally:
            with self.changed:
                self.inside -= 1
                self.changed.notify_all()

    @contextmanager
    def opened(self):
        """On leaving, waits for the requests that are under way."""
        self.is_open = True
        try:
            yield
        finally:
            with self.changed:
                self.is_open = False
                assert self.changed.wait_for(lambda: not self.inside, timeout=60), "A request never ended"
