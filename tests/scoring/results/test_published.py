"""Published results, through uploads, storage and the API."""

import json
import re
import zipfile

import pytest

from scoring import score
from tests.factories import picture_bytes
from tests.files import zipped
from tests.scoring.study import read, rows
from tests.sending import post

ICDAR = ["iou", "deteval", "icdar2013"]


def upload(client, call, path, **fields):
    files = {file.name: file.read_bytes() for file in (path.iterdir() if path.is_dir() else [path])}
    response = post(client, call, files, **fields)
    assert response.status_code in (200, 201), response.content
    return response.json()


def load_reference(client, truth, blocks):
    """The sets come without pictures, so blank ones stand in."""
    with zipfile.ZipFile(truth) as archive:
        stems = [re.sub(r"^gt_|\.txt$", "", name) for name in archive.namelist()]
    post(client, "images", {"all.zip": zipped({f"{stem}.png": picture_bytes() for stem in stems})})
    upload(client, "truth", truth)
    return upload(client, "submissions", blocks, method="published")["id"]


def in_our_terms(theirs):
    credits = {
        f"{side}_credit": theirs.get(f"{side}_credit_fifths", 5 * theirs.get("matched", 0)) / 5
        for side in ("recall", "precision")
    }
    return {"truth": theirs["gt_care"], "detections": theirs["det_care"], **credits}


@pytest.mark.parametrize(
    ("name", "truth", "blocks", "protocols"),
    [
        ("ic15", "ic15_gt", "ic15_pixellink", ["iou"]),
        ("ic15line", "ic15_gt_textline", "ic15_pixellink", ["iou"]),
        ("ic13", "ic13_gt", "ic13_lisaflyz", ICDAR),
        ("ic13dc", "ic13_gt_e2e_dontcare", "ic13_lisaflyz", ICDAR),
    ],
)
def test_every_image_has_the_counts_of_the_competitions_scorer(data, manager, name, truth, blocks, protocols):
    submission = load_reference(manager, data / f"reference/{truth}.zip", data / f"reference/{blocks}.zip")

    for protocol in protocols:
        expected = json.loads((data / f"reference/{name}.{protocol}.json").read_text())
        images = read(manager, f"submissions/{submission}/images/", protocol=protocol, page_size=1000)
        assert {re.sub(r"\D", "", row["image"]): row["counts"] for row in images["results"]} == {
            number: in_our_terms(theirs) for number, theirs in expected["per_image"].items()
        }
        assert rows(manager, protocol=protocol)["published"]["f"] == pytest.approx(
            expected["method"]["hmean"]
        )


@pytest.mark.parametrize(
    ("truth", "blocks", "expected"),
    [
        ("ic15_gt", "ic15_pixellink", [0.5524, 0.6176, 0.5832]),
        ("ctw1500_gt", "ctw1500_det", [0.52, 0.5721, 0.5448]),
    ],
)
def test_tiou_has_its_reference_figures(data, truth, blocks, expected):
    row = score(data / f"reference/{truth}.zip", data / f"reference/{blocks}.zip", protocol="tiou")

    assert [round(value, 4) for value in (row.recall, row.precision, row.f)] == expected


def test_curved_text_has_its_published_counts(data, manager):
    load_reference(manager, data / "reference/ctw1500_gt.zip", data / "reference/ctw1500_det.zip")

    assert list(rows(manager, protocol="iou")["published"]["counts"].values()) == [3068, 3340, 2504, 2504]


@pytest.mark.parametrize("name", ["msra", "icdar2015"])
def test_automatic_verdicts_agree_with_a_separate_implementation(data, manager, name):
    upload(manager, "images", data / name / "images")
    upload(manager, "truth", data / name / "truth")
    for folder in (data / name / "detections").iterdir():
        frame = "upright" if folder.name == "rapidocr" else "stored"
        upload(manager, "submissions", folder, method=folder.name, frame=frame)

    ours = rows(manager, protocol="blocks-auto")

    for method, expected in json.loads((data / name / "expected.json").read_text()).items():
        counts = ours[method]["counts"]
        assert counts["mdb"] == pytest.approx(expected.pop("mdb"), abs=2)  # A square has no clear long side.
        assert {key: counts[key] for key in expected} == expected
