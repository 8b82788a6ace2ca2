"""The `blockmark` command."""

import os
import sys

from annotator.errors import Refusal


def main() -> None:
    try:
        if sys.argv[1:2] == ["score"]:
            # Scoring files needs no database, and starting Django would take longer than the scoring.
            from scoring import command

            command.main(sys.argv[2:])
        else:
            from django.core.management import execute_from_command_line

            os.environ.setdefault("DJANGO_SETTINGS_MODULE", "blockmark.settings")
            execute_from_command_line()
    except Refusal as refusal:
        sys.exit(str(refusal))
