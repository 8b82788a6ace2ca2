import gc
import logging
import signal
import sys
import tempfile
from contextlib import suppress
from typing import Any

from django.conf import settings
from django.core.management import CommandParser, call_command
from django.db import OperationalError, connection
from django.urls import reverse

from blockmark import database
from blockmark.accounts import links
from blockmark.commands import DatabaseCommand
from blockmark.idle import IdleWorker
from blockmark.server import application
from blockmark.upkeep import Upkeep


class Command(DatabaseCommand):
    help = "Run the site."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--demo", action="store_true", help="add a ready-made example dataset")
        parser.add_argument("--host", default="127.0.0.1", help="0.0.0.0 opens the site to your network")
        parser.add_argument("--port", type=int, default=8000, help="8000 by default; 0 takes a free one")
        parser.add_argument("--log-requests", action="store_true", help="not only failed and slow ones")

    def handle(self, demo: bool, host: str, port: int, log_requests: bool, **_: Any) -> None:
        application.share_memory_between_threads()
        with application.listen(host, port) as listener:
            if demo:
                from blockmark.demo import create_demo

                with database.schema_lock():  # Several servers may start at once.
                    create_demo()
            with suppress(OperationalError):  # A full disk must not keep the site from starting.
                call_command("clearsessions")
            if log_requests:
                logging.getLogger("blockmark.requests").setLevel(logging.DEBUG)
            site = application.build(listener)
            _warm_up()
            for stop in signal.SIGINT, signal.SIGTERM:
                signal.signal(stop, lambda *_: sys.exit())
            self._announce(application.address_of(listener))
            connection.close()
            with IdleWorker(Upkeep()):
                site.run()

    def _announce(self, listening_at: str) -> None:
        links.remember_address(listening_at)
        address = links.site_address()
        lines = [f"Blockmark is running at {address}/"]
        if address != listening_at:
            lines.append(f"For its proxy, it is listening on {listening_at}/")
        if path := links.set_up_path():
            lines.append(f"Create the administrator with this one-time link: {address}{path}")
        lines.append(f"The data folder is {settings.HOME}. Ctrl-C stops the server.")
        self.stdout.write("\n".join(lines))
        self.stdout.flush()


def _warm_up() -> None:
    """Do now what the first request would have to wait for."""
    reverse("sign-in")  # Imports every view.
    str(settings.SECRET_KEY)
    tempfile.gettempdir()  # Found by writing to it, which a full disk would not allow later.
    gc.freeze()  # What is loaded by now stays, so the collector need not go through it again.
