from dataclasses import replace

import numpy as np
import pytest

from scoring.curves import curve
from scoring.metrics import scores
from scoring.options import Options
from scoring.protocols import PROTOCOLS, Inputs
from tests.polygons import box, image, scattered

TRUTH = image(box(0, 0, 9, 9), box(20, 0, 29, 9), box(40, 0, 49, 9))
BLOCKS = box(20, 0, 29, 9, score=0.5), box(60, 0, 69, 9, score=0.7), box(0, 0, 9, 9, score=0.9)


def evaluated(blocks, outlines, options):
    return PROTOCOLS[options.protocol].evaluate(Inputs(blocks, outlines))


def curve_of(blocks, outlines, options):
    return curve([(blocks, evaluated(blocks, outlines, options))], options)


@pytest.mark.parametrize("protocol", ["iou", "blocks-auto"])
def test_a_hit_a_miss_and_a_hit(protocol):
    found = curve_of(image(*BLOCKS), TRUTH, Options(protocol))
    assert found.average_precision == pytest.approx((1 + 2 / 3) / 3)
    assert found.precision.tolist() == [1, 1 / 2, 2 / 3]
    assert (found.thresholds[found.best], found.f[found.best]) == (0.5, 2 / 3)


@pytest.mark.parametrize(
    "options", [Options("iou"), Options("blocks-auto"), Options("blocks-auto", "literal")]
)
def test_each_point_is_the_score_of_the_blocks_that_its_threshold_keeps(options):
    blocks, outlines = scattered(1, [4, 12], each=80), scattered(2, [4, 12], each=80)
    blocks = replace(blocks, scores=np.random.default_rng(0).integers(8, size=len(blocks)) / 8)
    found = curve_of(blocks, outlines, options)
    assert len(found.thresholds) == 8
    assert found.recall[-1] > 0
    for threshold, *point in zip(found.thresholds, found.recall, found.precision, found.f, strict=True):
        kept = blocks.take(np.flatnonzero(blocks.scores >= threshold))
        direct = scores(evaluated(kept, outlines, options).counts, options)
        assert point == pytest.approx([direct.recall, direct.precision, direct.f])


def test_there_is_no_curve_without_confidences_blocks_or_truth_or_under_deteval():
    assert curve_of(image(*BLOCKS, box(0, 50, 9, 59)), TRUTH, Options()) is None
    assert curve_of(image(), TRUTH, Options()) is None
    assert curve_of(image(*BLOCKS), image(), Options()) is None
    assert curve_of(image(*BLOCKS), TRUTH, Options("deteval")) is None
