import signal
import threading
from typing import Any

from django.conf import settings

from annotator.jobs import worker
from blockmark import opening
from blockmark.commands import DatabaseCommand
from blockmark.storage import sharing


class Command(DatabaseCommand):
    help = "Run background jobs, on this machine or another. 'serve' starts one worker itself."

    def handle(self, **_: Any) -> None:
        if not settings.BUCKET:
            sharing.leave_mark()  # It refuses a machine that lacks the site's files.
        stopping = threading.Event()
        for stop in signal.SIGINT, signal.SIGTERM:
            signal.signal(stop, lambda *_: stopping.set())
        self.stdout.write(f"The worker is running for {opening.describe_site()}. Ctrl-C stops it.")
        self.stdout.flush()
        worker.work(stopping)
