from pathlib import Path
from typing import Any

from django.core.management import CommandParser

from blockmark.backup.writing import write_backup
from blockmark.commands import DatabaseCommand


class Command(DatabaseCommand):
    help = "Write accounts, images, submissions, verdicts and history to one archive. Safe while serving."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("file", metavar="FILE", type=Path)

    def handle(self, file: Path, **_: Any) -> str:
        for name in write_backup(file):
            self.stderr.write(f"{name} is missing from the site's storage, and so from the backup.")
        return f"Wrote {file} ({file.stat().st_size / 1e6:,.1f} MB)."
