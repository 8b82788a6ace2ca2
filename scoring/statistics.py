"""How far a score can be trusted: a percentile bootstrap over images, paired across methods."""

from collections.abc import Sequence
from functools import lru_cache
from typing import TypeAlias

import msgspec
import numpy as np
from numpy.typing import NDArray

from annotator.shapes import Floats
from scoring.layouts import FINISHED, Counts, Terms
from scoring.metrics import divide, ratios, ratios_of, scores
from scoring.options import Options

RESAMPLES = 1000
SEED = 0
LEVEL = 0.95
MEASURES = ("recall", "precision", "f", "mdr")
FEWEST_IMAGES = 2  # Every resample of one image is that image, which would look like certainty.
_IMAGES_AT_ONCE = 2048
_NOISE = 1e-6  # Sums are taken in single precision.

Interval: TypeAlias = tuple[float, float]


class Difference(msgspec.Struct):
    """One method's F less another's, with its interval and two-sided p-value. None is undefined."""

    value: float | None
    low: float | None
    high: float | None
    p: float | None


def resample(methods: Sequence[Counts], options: Options) -> list[dict[str, Floats]]:
    """Each method's measures on each resample. All methods must have the same images in the same order."""
    weights = _weights(len(methods[0]))
    sums: Floats = np.zeros(())
    for start in range(0, len(weights), _IMAGES_AT_ONCE):
        part = slice(start, start + _IMAGES_AT_ONCE)
        addends = np.concatenate([_addends(counts[part], options) for counts in methods])
        sums = sums + (addends @ weights[part].astype(np.float32)).astype(np.float64)
    return [_measures(own, options) for own in np.split(sums, len(methods))]


def interval(samples: Floats) -> Interval | None:
    """The middle 95% of the resamples on which the measure is defined."""
    ordered = np.sort(samples[~np.isnan(samples)])
    if not ordered.size:
        return None
    places = np.array([1 - LEVEL, 1 + LEVEL]) / 2 * (len(ordered) - 1)
    low, high = np.interp(places, np.arange(len(ordered)), ordered).tolist()
    return low, high


def p_value(a: Floats, b: Floats) -> float | None:
    """Twice the share of paired resamples that lose the lead. One is added to it, so that it is never 0."""
    leads = (a - b)[~np.isnan(a - b)]
    if not leads.size:
        return None
    lost = min(np.count_nonzero(leads <= _NOISE), np.count_nonzero(leads >= -_NOISE))
    return min(1.0, 2 * (int(lost) + 1) / (len(leads) + 1))


def indistinguishable(a: Floats, b: Floats) -> bool:
    """Whether the interval of the paired difference reaches zero."""
    low, high = interval(a - b) or (0, 0)
    return low <= _NOISE and high >= -_NOISE


def compare(a: Counts, b: Counts, options: Options) -> Difference:
    """The difference in F over the images that both methods have finished."""
    shared = (a[:, FINISHED] > 0) & (b[:, FINISHED] > 0)
    a, b = a[shared], b[shared]
    f_a, f_b = scores(a, options).f, scores(b, options).f
    value = None if f_a is None or f_b is None else f_a - f_b
    if value is None or len(a) < FEWEST_IMAGES:
        return Difference(value, None, None, None)
    samples_a, samples_b = (measures["f"] for measures in resample([a, b], options))
    low, high = interval(samples_a - samples_b) or (None, None)
    return Difference(value, low, high, p_value(samples_a, samples_b))


@lru_cache(maxsize=2)
def _weights(images: int) -> NDArray[np.uint8]:
    """How often each image is drawn in each resample, which turns resampling into one matrix product."""
    random = np.random.default_rng(SEED)
    weights = np.empty((RESAMPLES, images), np.uint8)
    for row in weights:
        row[:] = np.bincount(random.integers(images, size=images), minlength=images)
    return weights.T


def _addends(counts: Counts, options: Options) -> NDArray[np.float32]:
    """What must be added up over a resample, with a column for each image."""
    if options.average == "pooled":
        return np.array(options.layout.terms(counts, options.counting), np.float32)
    each = ratios(counts, options)
    values = np.array([each[name] for name in MEASURES], np.float32)
    is_defined = ~np.isnan(values)
    return np.concatenate([np.fmax(values, 0), is_defined])


def _measures(sums: Floats, options: Options) -> dict[str, Floats]:
    if options.average == "pooled":
        pooled = ratios_of(Terms(*sums), options.beta)
        return {name: pooled[name] for name in MEASURES}
    return dict(zip(MEASURES, divide(*np.split(sums, 2)), strict=True))
