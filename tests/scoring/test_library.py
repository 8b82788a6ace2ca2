import doctest

import numpy as np
import pytest

from annotator.errors import Refusal
from scoring import score
from scoring.offline import library

WORD = [(0, 0), (100, 0), (100, 20), (0, 20)]
OTHER = [(0, 50), (100, 50), (100, 70), (0, 70)]


def test_the_documented_example_holds():
    assert doctest.testmod(library) == (0, 2)


@pytest.mark.parametrize(
    "polygons",
    [
        [WORD, OTHER],
        np.array([WORD, OTHER], np.float32),
        np.array([WORD, OTHER]).reshape(2, 8),
        np.array([WORD, OTHER]).reshape(2, 4, 1, 2),
        [{"points": np.array(WORD), "score": np.float32(0.5)}, {"points": OTHER}],
    ],
    ids=["pairs", "array", "flat", "contours", "dictionaries"],
)
def test_polygons_can_be_given_as_detectors_return_them(polygons):
    row = score([[WORD], []], [polygons, np.empty((0, 4, 2))])
    assert (row.recall, row.precision, row.images) == (1, 0.5, 2)


def test_polygons_in_memory_are_matched_to_truth_on_disk_by_name(tmp_path):
    (tmp_path / "gt_a.txt").write_text("0,0,100,0,100,20,0,20,word\n0,50,100,50,100,70,0,70,###")
    row = score(tmp_path, {"photos/a.jpg": [WORD, OTHER]}, protocol="blocks-auto")
    assert (row.f, row.counts["ignored"]) == (1, 1)


def test_an_outline_can_be_marked_as_ignore():
    assert score([[WORD, {"points": OTHER, "ignore": True}]], [[WORD]]).f == 1


def test_an_image_that_the_detections_leave_out_counts_and_gives_a_warning():
    with pytest.warns(UserWarning, match="missing"):
        assert score({"a": [WORD], "b": [WORD]}, {"a": [WORD]}).recall == 0.5


@pytest.mark.parametrize("polygon", [[0, 0], [(0, 0, 0)] * 4, [(0, np.nan)] * 4, "word", {"box": WORD}, 7])
def test_what_is_no_polygon_is_refused_with_its_image(polygon):
    with pytest.raises(Refusal, match="detections, image a: A polygon must be"):
        score({"a": [WORD]}, {"a": [polygon]})


@pytest.mark.parametrize("truth", [[[WORD], [WORD]], {"0": [WORD]}])
def test_a_list_goes_only_with_a_list_of_the_same_length(truth):
    with pytest.raises(Refusal, match="same length"):
        score(truth, [[WORD]])
