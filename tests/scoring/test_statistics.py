import numpy as np
import pytest
from scipy import stats

from scoring import statistics
from scoring.options import Options
from tests.scoring.counts import counted, simulated

POOLED = Options("blocks")


def f_by_hand(counts, average):
    """F of each resample in an array of (resample, image, column)."""
    _, atb, tdb, fdb, *_ = np.moveaxis(counts.sum(axis=-2) if average == "pooled" else counts, -1, 0)
    f = 2 * tdb / (atb + tdb + fdb)
    return f if average == "pooled" else f.mean(axis=-1)


def by_scipy(statistic, images):
    return stats.bootstrap((np.arange(images),), statistic, method="percentile", n_resamples=5000, rng=1)


@pytest.mark.parametrize("average", ["pooled", "mean"])
def test_intervals_and_p_values_agree_with_scipy(average):
    random = np.random.default_rng(3)
    atb = 1 + random.poisson(4, 120)
    a, b = simulated(random, atb, 0.75), simulated(random, atb, 0.72)
    options = Options("blocks", average=average)
    alone = by_scipy(lambda drawn, axis: f_by_hand(a[drawn], average), len(atb))
    paired = by_scipy(
        lambda drawn, axis: f_by_hand(a[drawn], average) - f_by_hand(b[drawn], average), len(atb)
    )
    lost = (paired.bootstrap_distribution <= 0).mean()

    interval = statistics.interval(statistics.resample([a], options)[0]["f"])
    difference = statistics.compare(a, b, options)

    assert interval == pytest.approx(alone.confidence_interval, abs=alone.standard_error / 4)
    assert (difference.low, difference.high) == pytest.approx(
        paired.confidence_interval, abs=paired.standard_error / 4
    )
    assert difference.p == pytest.approx(2 * min(lost, 1 - lost), abs=0.05)


def test_about_95_in_100_intervals_hold_the_true_value():
    random = np.random.default_rng(4)
    studies = [simulated(random, random.poisson(5, 200), recall=0.7) for _ in range(600)]
    truth = {"recall": 0.7, "precision": 3.5 / 4.5, "f": 7 / 9.5, "mdr": 0.2}
    samples = statistics.resample(studies, POOLED)
    for name, value in truth.items():
        lows, highs = np.array([statistics.interval(study[name]) for study in samples]).T
        assert 0.92 <= ((lows <= value) & (value <= highs)).mean() <= 0.975, name


def test_images_beyond_one_chunk_are_all_resampled():
    counts = counted(*[(1, 1, 0, 0)] * 2500, *[(1, 0, 0, 0)] * 2500)
    low, high = statistics.interval(statistics.resample([counts], POOLED)[0]["recall"])
    assert (low, high) == pytest.approx((0.5 - 0.0139, 0.5 + 0.0139), abs=0.002)


def test_a_method_does_not_differ_from_itself():
    counts = simulated(np.random.default_rng(5), np.full(50, 4), 0.7)
    assert statistics.compare(counts, counts, POOLED) == statistics.Difference(0, 0, 0, 1)


def test_a_p_value_is_never_zero():
    assert (
        statistics.compare(counted(*[(2, 2, 0, 0)] * 9), counted(*[(2, 1, 0, 0)] * 9), POOLED).p == 2 / 1001
    )


def test_only_images_that_both_have_finished_are_compared_and_one_gives_no_interval():
    a, b = counted((2, 2, 0, 0), None, (5, 0, 0, 0)), counted((2, 1, 1, 0), (3, 3, 0, 0), None)
    assert statistics.compare(a, b, POOLED) == statistics.Difference(0.5, None, None, None)
