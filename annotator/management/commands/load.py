from pathlib import Path
from typing import Any

from django.core.exceptions import ValidationError
from django.core.management import CommandParser
from django.db import transaction
from tqdm import tqdm

from annotator.errors import Refusal
from annotator.models import Dataset
from annotator.reading import Options, add_arguments, entries_at, read_counts, read_shapes
from annotator.uploads.catalogue import Catalogue
from annotator.uploads.images import Intake, store_images, taking_in
from annotator.uploads.truth import load_counts, load_truth
from blockmark.commands import DatabaseCommand

AUTHOR = "command line"


class Command(DatabaseCommand):
    help = "Create or extend a dataset. If the truth or the counts are refused, nothing is stored."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("slug", help="the dataset's name in addresses")
        parser.add_argument("--images", type=Path, nargs="+", metavar="PATH", help="images, folders or zips")
        parser.add_argument("--truth", type=Path, nargs="+", metavar="PATH", help="ground-truth outlines")
        parser.add_argument(
            "--atb", type=Path, metavar="SHEET", help="a sheet with the columns image and ATB"
        )
        add_arguments(parser)

    def handle(self, *args: Any, slug: str, images: list[Path] | None, **arguments: Any) -> None:
        dataset, options = _dataset(slug), Options.of(arguments)
        # Listed first, so that a mistyped path does not wait for the images.
        self.truth = (
            entries_at(*arguments["truth"], encoding=options.encoding) if arguments["truth"] else None
        )
        self.sheet = entries_at(arguments["atb"], encoding=options.encoding) if arguments["atb"] else None
        if images is None:
            self._load(dataset, Intake(), options)
            return
        entries = entries_at(*images, encoding=options.encoding)
        total = sum(entry.is_picture for entry in entries)
        with (
            tqdm(total=total, desc="Checking", unit=" images", disable=None, leave=False) as bar,
            taking_in(dataset, entries, bar.update) as intake,
        ):
            bar.close()
            self._load(dataset, intake, options)

    def _load(self, dataset: Dataset, intake: Intake, options: Options) -> None:
        reading = counts = None
        if self.truth is not None or self.sheet is not None:
            catalogue = Catalogue.of(dataset, intake.new)
        if self.truth is not None:
            reading = read_shapes(self.truth, catalogue.images, options, truth=True)
        if self.sheet is not None:
            counts = read_counts(self.sheet, catalogue.images, Options(encoding=options.encoding))

        lines, warnings = [] if dataset.pk else [f"Created the dataset {dataset.slug}."], []
        with transaction.atomic():
            if not dataset.pk:
                dataset.save()
            store_images(dataset, intake)
            if intake.new or intake.unchanged:
                lines.append(intake.summary)
            if reading:
                warnings += [*reading.warnings, *load_truth(catalogue, reading, AUTHOR)]
                shapes, images = len(reading.shapes), reading.present.sum()
                lines.append(f"Outlines: {shapes:,} on {images:,} images, read as {reading.format_title}.")
            if counts:
                warnings += [*counts.warnings, *load_counts(catalogue, counts, AUTHOR)]
                lines.append(f"ATB counts: {len(counts.counts):,}.")
        for warning in [*intake.warnings, *warnings]:
            self.stderr.write(f"Warning: {warning}", style_func=self.style.WARNING)
        self.stdout.write("\n".join(lines) or "Nothing to load: give --images, --truth or --atb.")


def _dataset(slug: str) -> Dataset:
    """The dataset of that name, or an unsaved one."""
    dataset = Dataset(slug=slug, name=slug)
    try:
        dataset.clean_fields()
    except ValidationError:
        raise Refusal(f"{slug!r} cannot name a dataset. Use up to 50 letters, digits, - and _.") from None
    return Dataset.objects.filter(slug=slug).first() or dataset
