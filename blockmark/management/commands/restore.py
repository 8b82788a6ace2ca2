from pathlib import Path
from typing import Any

from django.core.management import CommandParser

from blockmark.backup.restoring import restore_backup
from blockmark.commands import DatabaseCommand


class Command(DatabaseCommand):
    help = "Read a backup into a site that has no accounts or datasets."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("file", metavar="FILE", type=Path)

    def handle(self, file: Path, **_: Any) -> str:
        return f"Restored the site as it was on {restore_backup(file).created_at:%Y-%m-%d at %H:%M} UTC."
