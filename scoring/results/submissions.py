"""What there is to say about one submission, and about two side by side."""

from collections.abc import Sequence

import msgspec
import numpy as np

from annotator.errors import Refusal
from annotator.models import Dataset, Submission
from annotator.shapes import Floats, Ints
from scoring import statistics
from scoring.layouts import FINISHED, Counts
from scoring.metrics import Scores, image_scores, ratios, scores
from scoring.options import Options
from scoring.protocols import PROTOCOLS
from scoring.results.counts import Counted, current_counts
from scoring.results.scope import Scope


class ImageRow(Scores, kw_only=True):
    """A submission's scores on one image. Until it is complete, its counts are 0 and its ratios null."""

    image: str
    image_id: int
    complete: bool


class Side(Scores, kw_only=True):
    """A method's scores on the images that both have finished."""

    method: str
    submission: int


class Gap(msgspec.Struct):
    """An image where the methods differ. `effect` is its part of the difference in F."""

    image: str
    image_id: int
    effect: float


class Comparison(msgspec.Struct):
    """`difference` is the F of `a` less that of `b`."""

    protocol: str
    images: int
    a: Side
    b: Side
    difference: statistics.Difference
    a_leads: list[Gap]
    b_leads: list[Gap]


def counts_of(dataset: Dataset, options: Options, *submissions: Submission) -> list[Counted]:
    scope = Scope.of(dataset, PROTOCOLS[options.protocol])
    counted = {each.submission.pk: each for each in current_counts(scope, submissions)}
    return [counted[submission.pk] for submission in submissions]


def image_order(counted: Counted, options: Options, sort: str) -> Ints:
    """By name, a ratio or a gallery's name; falling if `sort` starts with a minus. Undefined is last."""
    key, sign = sort.removeprefix("-"), -1 if sort.startswith("-") else 1
    columns = {
        "image": np.arange(len(counted.counts)),
        **ratios(counted.counts, options),
        **counted.amounts(),
    }
    if key not in columns:
        raise Refusal(f"sort must be one of {', '.join(columns)}, with or without a minus before it.")
    values = columns[key].astype(np.float64)
    if key != "image":
        values[counted.counts[:, FINISHED] == 0] = np.nan
    return np.argsort(sign * values, kind="stable")


def image_rows(counted: Counted, options: Options, places: Sequence[int]) -> list[ImageRow]:
    scope, counts = counted.scope, counted.counts[list(places)]
    return [
        ImageRow(
            **msgspec.structs.asdict(own),
            image=scope.names[place],
            image_id=int(scope.ids[place]),
            complete=bool(finished),
        )
        for place, own, finished in zip(
            places, image_scores(counts, options), counts[:, FINISHED], strict=True
        )
    ]


def compare(a: Counted, b: Counted, options: Options, gaps: int) -> Comparison:
    """With up to `gaps` images in each direction."""
    shared = np.flatnonzero(a.counts[:, FINISHED] & b.counts[:, FINISHED])
    counts_a, counts_b = a.counts[shared], b.counts[shared]
    effects = (_loss(counts_a, counts_b, options) - _loss(counts_b, counts_a, options)) / 2

    def side(counted: Counted) -> Side:
        submission, own = counted.submission, scores(counted.counts[shared], options)
        return Side(**msgspec.structs.asdict(own), method=submission.method.name, submission=submission.pk)

    def leads(sign: int) -> list[Gap]:
        order = np.argsort(-sign * effects, kind="stable")[:gaps]
        order = order[sign * effects[order] > 0]
        return [Gap(a.scope.names[shared[i]], int(a.scope.ids[shared[i]]), float(effects[i])) for i in order]

    difference = statistics.compare(counts_a, counts_b, options)
    return Comparison(options.protocol, len(shared), side(a), side(b), difference, leads(1), leads(-1))


def _loss(own: Counts, other: Counts, options: Options) -> Floats:
    """How much F would fall if, on one image, the other method's counts were put in place of its own."""
    if options.average == "mean":
        return np.nan_to_num(ratios(own, options)["f"] - ratios(other, options)["f"]) / max(len(own), 1)
    total = own.sum(axis=0)
    return np.nan_to_num(ratios(total, options)["f"] - ratios(total - own + other, options)["f"])
