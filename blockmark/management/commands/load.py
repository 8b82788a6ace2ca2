from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from django.core.exceptions import ValidationError
from django.core.management import CommandParser
from tqdm import tqdm

from annotator.errors import Refusal
from annotator.formats.problems import counted
from annotator.images.adding import Addition, preparing_images, store_images
from annotator.models import Dataset
from annotator.reading import Entry, ReadingOptions, add_arguments, entries_at, read_counts, read_shapes
from annotator.truth.loading import load_counts, load_truth
from annotator.uploads.catalogue import Catalogue
from blockmark.commands import DatabaseCommand

AUTHOR = "command line"


class Command(DatabaseCommand):
    help = "Create or extend a dataset. If the truth or the counts are refused, nothing is stored."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("slug", help="the dataset's name in addresses")
        paths: dict[str, Any] = {"type": Path, "nargs": "+", "action": "extend", "metavar": "PATH"}
        parser.add_argument("--images", **paths, help="images, or folders or zips of them")
        parser.add_argument("--truth", **paths, help="ground-truth outlines")
        parser.add_argument("--atb", type=Path, nargs=1, metavar="SHEET", help="columns: image and ATB")
        add_arguments(parser)

    def handle(self, *args: Any, slug: str, **arguments: Any) -> None:
        dataset, options = _dataset(slug), ReadingOptions.of(arguments)
        # All are listed first, so that a mistyped path does not wait for the images.
        images, truth, sheet = (
            entries_at(*arguments[name], encoding=options.encoding) if arguments[name] else None
            for name in ("images", "truth", "atb")
        )
        with _checked(dataset, images) as addition:
            lines, warnings = _load(dataset, addition, truth, sheet, options)
        for warning in warnings:
            self.stderr.write(f"Warning: {warning}", style_func=self.style.WARNING)
        self.stdout.write("\n".join(lines) or "Nothing was loaded. Give --images, --truth or --atb.")


def _dataset(slug: str) -> Dataset:
    """The dataset of that name, or an unsaved one."""
    dataset = Dataset(slug=slug, name=slug)
    try:
        dataset.clean_fields()
    except ValidationError:
        raise Refusal(f"{slug!r} cannot name a dataset. Use up to 50 letters, digits, - and _.") from None
    return Dataset.objects.filter(slug=slug).first() or dataset


@contextmanager
def _checked(dataset: Dataset, images: list[Entry] | None) -> Iterator[Addition]:
    if images is None:
        yield Addition()
        return
    total = sum(entry.is_picture for entry in images)
    with (
        tqdm(total=total, desc="Checking", unit=" images", disable=None, leave=False) as bar,
        preparing_images(dataset, images, bar.update) as addition,
    ):
        bar.set_description("Storing")
        yield addition


def _load(
    dataset: Dataset,
    addition: Addition,
    truth: list[Entry] | None,
    sheet: list[Entry] | None,
    options: ReadingOptions,
) -> tuple[list[str], list[str]]:
    """Read everything, and only then store it. Returns the lines of a summary, and warnings."""
    reading = counts = None
    if truth is not None or sheet is not None:
        catalogue = Catalogue.of(dataset, addition.new)
    if truth is not None:
        reading = read_shapes(truth, catalogue.images, options, truth=True)
    if sheet is not None:
        counts = read_counts(sheet, catalogue.images, ReadingOptions(encoding=options.encoding))

    lines, warnings = [], []
    if not dataset.pk:
        dataset.save()
        lines.append(f"Created the dataset {dataset.slug}.")
    store_images(dataset, addition)
    if addition.new or addition.unchanged:
        lines.append(addition.summary)
    if reading:
        warnings += [*reading.warnings, *load_truth(catalogue, reading, AUTHOR)]
        outlined = counted(int(reading.present.sum()), "image", "images")
        lines.append(f"Outlines: {len(reading.shapes):,} on {outlined}, read as {reading.format_title}.")
    if counts:
        warnings += [*counts.warnings, *load_counts(catalogue, counts, AUTHOR)]
        lines.append(f"ATB counts: {len(counts.counts):,}.")
    return lines, [*addition.warnings, *warnings]
