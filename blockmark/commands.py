"""What the commands that use the database share."""

from typing import Any

from django.core.management import BaseCommand, call_command


class DatabaseCommand(BaseCommand):
    """Creates or migrates the database before it runs."""

    requires_system_checks = []

    def execute(self, *args: Any, **options: Any) -> str | None:
        call_command("migrate", verbosity=0)
        return super().execute(*args, **options)
