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
        self.lose_answer_to = (
            None  # The end of a path. Such a request is carried out, and then seems to fail.
        )

    def __call__(self, environ, start_response):
        with self.changed:
            if not self.is_open:
                start_response("503 Service Unavailable", [])
                return []
            self.inside += 1
        try:
            if self.lose_answer_to and environ["PATH_INFO"].endswith(self.lose_answer_to):
                self.application(environ, lambda *_: None).close()
                start_response("502 Bad Gateway", [])
                return []
            with closing(self.application(environ, start_response)) as response:
                return list(response)
        finally:
            with self.changed:
                self.inside -= 1
                self.changed.notify_all()

    @contextmanager
    def opened(self):
        """On leaving, waits for the requests that are under way."""
        self.is_open, self.lose_answer_to = True, None
        try:
            yield
        finally:
            with self.changed:
                self.is_open = False
                assert self.changed.wait_for(lambda: not self.inside, timeout=60), "A request never ended"
