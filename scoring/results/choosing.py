"""Reading the options of a dataset's scores, for pages, calls and commands alike."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from annotator.errors import Refusal
from annotator.images.listing import image_list
from annotator.models import Dataset
from annotator.selection.names import subset_named
from annotator.selection.subsets import Subsets
from scoring.options import Options
from scoring.results.caching import until_changed
from scoring.results.leaderboard import DEFAULT_PROTOCOL, STAND_IN_PROTOCOL, protocol_to_show


def dataset_named(slug: str) -> Dataset:
    """For a command, which may read any."""
    if (dataset := Dataset.objects.filter(slug=slug).first()) is None:
        raise Refusal(f"There is no dataset {slug}. Create it with 'blockmark load'.")
    return dataset


def read_options(dataset: Dataset, given: Mapping[str, Any], protocol: str = DEFAULT_PROTOCOL) -> Options:
    """With the subset spelt as the dataset spells it. `protocol` is the default."""
    options = Options.parse(given, protocol)
    return (
        replace(options, subset=subset_named(options.subset, subsets_of(dataset)))
        if options.subset
        else options
    )


@until_changed
def subsets_of(dataset: Dataset) -> list[str]:
    return Subsets(dataset, image_list(dataset)).names


def default_warnings(dataset: Dataset, given: Mapping[str, Any]) -> list[str]:
    """For a call or a command that names no protocol, and so gets another one than the page shows."""
    if given.get("protocol") or protocol_to_show(dataset) == DEFAULT_PROTOCOL:
        return []
    return [
        f"These are the scores under {DEFAULT_PROTOCOL}, by people's verdicts. No method of "
        f"{dataset.slug} is fully judged yet, so its page shows {STAND_IN_PROTOCOL}, against the outlines. "
        f"To get those scores, choose the protocol {STAND_IN_PROTOCOL}."
    ]
