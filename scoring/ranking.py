"""From the counts of several methods to a leaderboard."""

from collections.abc import Sequence
from hashlib import blake2b
from typing import NamedTuple

import msgspec
import numpy as np
from msgspec import UNSET, UnsetType

from annotator import __version__
from annotator.errors import Refusal
from scoring import statistics
from scoring.curves import Curve
from scoring.layouts import FINISHED, Counts
from scoring.metrics import LOWER_IS_BETTER, RATIOS, Scores, scores
from scoring.options import Options


class MethodCounts(NamedTuple):
    """One method's counts, with a row for each image."""

    method: str
    counts: Counts
    digest: str = ""  # Of the images, truth and verdicts behind the counts. By default, of the counts.
    reported: bool = False  # Taken on trust from a tally sheet, and so never ranked.
    curve: Curve | None = None


class _Standing(Scores):
    """The fields that come before the scores in JSON."""

    method: str
    rank: int | None
    complete: bool


class Row(_Standing, kw_only=True):
    reported: bool
    finished: int
    images: int
    signature: str
    intervals: dict[str, statistics.Interval | None]
    tied_with_leader: bool = False  # The data cannot tell its F from the highest.
    average_precision: float | UnsetType = UNSET
    best_threshold: float | UnsetType = UNSET
    best_f: float | UnsetType = UNSET


class Result(msgspec.Struct, kw_only=True):
    protocol: str
    counting: str
    average: str
    beta: float
    images: int
    results: list[Row]
    warnings: list[str] = []


def rank(
    entries: Sequence[MethodCounts], options: Options, sort: str = "f", intervals: bool = True
) -> Result:
    """Ranked rows, best first, then provisional ones, then reported ones.

    For intervals, every entry that is not reported must have the same images in the same order.
    """
    if sort not in RATIOS:
        raise Refusal(f"sort must be one of {', '.join(RATIOS)}.")
    rows = [_row(entry, options) for entry in entries]
    images = max((row.images for row in rows if not row.reported), default=0)
    ranked = [(row, entry.counts) for row, entry in zip(rows, entries, strict=True) if _is_ranked(row)]
    if intervals and ranked and images >= statistics.FEWEST_IMAGES:
        _add_statistics(ranked, options)

    rows.sort(key=lambda row: (row.reported, not row.complete, _badness(row, sort), row.method))
    first_places: dict[float, int] = {}
    for place, row in enumerate(filter(_is_ranked, rows), start=1):
        row.rank = first_places.setdefault(_badness(row, sort), place)
    return Result(
        protocol=options.protocol,
        counting=options.counting,
        average=options.average,
        beta=options.beta,
        images=images,
        results=rows,
    )


def signature(options: Options, digest: str) -> str:
    """Everything that a score depends on besides the method, in a form to quote beside it."""
    beta = repr(float(options.beta)).removesuffix(".0")
    return (
        f"protocol:{options.protocol}|counting:{options.counting}|average:{options.average}|beta:{beta}"
        f"|data:{digest}|version:{__version__}"
    )


def digest_of(*parts: bytes) -> str:
    whole = blake2b(digest_size=6)
    for part in parts:
        whole.update(len(part).to_bytes(8))
        whole.update(part)
    return whole.hexdigest()


def _row(entry: MethodCounts, options: Options) -> Row:
    finished, images = int(np.count_nonzero(entry.counts[:, FINISHED])), len(entry.counts)
    row = Row(
        **msgspec.structs.asdict(scores(entry.counts, options)),
        method=entry.method,
        rank=None,
        complete=0 < finished == images,
        reported=entry.reported,
        finished=finished,
        images=images,
        signature=signature(options, entry.digest or digest_of(entry.counts.astype("<i8").tobytes())),
        intervals=dict.fromkeys(statistics.MEASURES),
    )
    if curve := entry.curve:
        row.average_precision = curve.average_precision
        row.best_threshold, row.best_f = float(curve.thresholds[curve.best]), float(curve.f[curve.best])
    return row


def _is_ranked(row: Row) -> bool:
    return row.complete and not row.reported


def _badness(row: Row, ratio: str) -> float:
    """Lower for a better row. Rounded, so that equal means added up in different orders stay equal."""
    value: float | None = getattr(row, ratio)
    if value is None:
        return np.inf
    return round(value if ratio in LOWER_IS_BETTER else -value, 12)


def _add_statistics(ranked: list[tuple[Row, Counts]], options: Options) -> None:
    rows, counts = zip(
        *sorted(ranked, key=lambda pair: (_badness(pair[0], "f"), pair[0].method)), strict=True
    )
    samples = statistics.resample(counts, options)
    for row, own in zip(rows, samples, strict=True):
        row.intervals = {name: statistics.interval(values) for name, values in own.items()}
        row.tied_with_leader = row is not rows[0] and statistics.indistinguishable(own["f"], samples[0]["f"])
