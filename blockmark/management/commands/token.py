from typing import Any

from django.contrib.auth.models import User
from django.core.management import CommandParser

from annotator.errors import Refusal
from blockmark.accounts.tokens import create_token
from blockmark.commands import DatabaseCommand


class Command(DatabaseCommand):
    help = "Print a new API token for an account."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("name", metavar="NAME")

    def handle(self, name: str, **_: Any) -> str:
        user = User.objects.filter(username=User.normalize_username(name), is_active=True).first()
        if not user:
            raise Refusal(f"There is no active account named {name}. 'blockmark user {name}' creates one.")
        return create_token(user, "Command line")
