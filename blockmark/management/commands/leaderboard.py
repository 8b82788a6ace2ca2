from typing import Any

import msgspec
from django.core.management import CommandParser

from annotator.errors import Refusal
from annotator.models import Dataset
from blockmark.commands import DatabaseCommand
from scoring import options
from scoring.metrics import RATIOS
from scoring.offline import table
from scoring.results.leaderboard import DEFAULT_PROTOCOL, STAND_IN_PROTOCOL, protocol_to_show, standings


class Command(DatabaseCommand):
    help = f"Print a dataset's leaderboard, under the protocol {DEFAULT_PROTOCOL} by default."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("slug")
        parser.add_argument("--json", action="store_true", help="print JSON, as the API gives it")
        parser.add_argument("--sort", default="f", help=f"rank by one of {', '.join(RATIOS)} (default f)")
        options.add_arguments(parser)

    def handle(self, *args: Any, slug: str, json: bool, sort: str, **given: Any) -> None:
        chosen = options.Options.parse(given, DEFAULT_PROTOCOL)
        dataset = Dataset.objects.filter(slug=slug).first()
        if dataset is None:
            raise Refusal(f"There is no dataset {slug}. Create it with 'blockmark load'.")
        leaderboard = standings(dataset, chosen, sort).leaderboard
        if json:
            self.stdout.write(msgspec.json.format(msgspec.json.encode(leaderboard)).decode())
            return
        self.stdout.write(table.render(leaderboard))
        if not given["protocol"] and protocol_to_show(dataset) == STAND_IN_PROTOCOL:
            self.stdout.write(
                f"No method is fully judged yet. --protocol {STAND_IN_PROTOCOL} scores against the outlines."
            )
