import json

import pytest

from annotator.models import Change, Dataset, Detections
from tests.factories import add_image, box, picture_bytes
from tests.files import QUAD
from tests.sending import API, post


def atbs(dataset):
    return list(dataset.images.order_by("name").values_list("atb", flat=True))


def coco(ids):
    images = [{"id": number, "file_name": name} for name, number in ids.items()]
    annotations = [{"image_id": number, "bbox": [20, 20, 80, 30]} for number in ids.values()]
    return {"truth.json": json.dumps({"images": images, "annotations": annotations})}


def test_truth_sets_the_outlines_and_atb_of_the_images_that_it_names(manager, dataset, images):
    response = post(manager, "truth", {"gt_a.txt": f"{QUAD},EXIT\n1,1,9,1,9,9,1,9,###", "gt_b.txt": ""})

    assert (response.status_code, response.json()["outlines"], response.json()["ignored"]) == (200, 2, 1)
    assert atbs(dataset) == [1, 0, None]
    assert dataset.images.get(name="a.png").outlines[0] == box(20, 20, 100, 50, text="EXIT")


def test_a_dry_run_of_truth_warns_of_typed_counts_and_stores_nothing(manager, dataset, images):
    manager.post(f"{API}atb/", {"a.png": 3})
    revision = Dataset.objects.get().revision
    dry = post(manager, "truth", {"gt_a.txt": QUAD}, dry_run="true").json()

    assert (atbs(dataset), Dataset.objects.get().revision) == ([3, None, None], revision)
    assert "a.png (typed 3, outlined 1)" in dry["warnings"][-1]
    assert post(manager, "truth", {"gt_a.txt": QUAD}).json()["warnings"] == dry["warnings"]


def test_coco_results_use_the_ids_of_the_latest_truth(manager, images):
    post(manager, "truth", coco({"a.png": 7, "c.png": 8}))
    post(manager, "truth", coco({"b.png": 7}))
    results = json.dumps([{"image_id": number, "bbox": [20, 20, 80, 30], "score": 0.5} for number in (7, 8)])
    post(manager, "submissions", {"results.json": results}, method="m")

    assert sorted(Detections.objects.values_list("image__name", flat=True)) == ["b.png", "c.png"]


def test_truth_asks_for_images_first(manager):
    assert "Add its images first" in post(manager, "truth", {"gt_a.txt": QUAD}).json()["detail"]


def test_counts_come_as_json_or_as_a_sheet(manager, dataset, images):
    assert manager.post(f"{API}atb/", {"a.png": 3}).json() == {"images": 1, "atb": 3, "warnings": []}
    report = post(manager, "atb", {"counts.csv": "Image;ATB\nb;0\nzzz;4\n"}).json()

    assert atbs(dataset) == [3, 0, None]
    assert "zzz" in report["warnings"][0]


def test_a_dry_run_of_counts_stores_nothing(manager, dataset, images):
    assert manager.post(f"{API}atb/?dry_run=1", {"a.png": 3}).json()["atb"] == 3
    assert (atbs(dataset), Change.objects.count()) == ([None] * 3, 0)


@pytest.mark.parametrize("count", [-1, 2.5, "3", None, True, 10**30, [1]])
def test_an_impossible_count_is_refused_with_its_image(manager, dataset, images, count):
    response = manager.post(f"{API}atb/", {"a.png": 1, "b.png": count})

    assert response.status_code == 400
    assert "b.png" in response.json()["detail"]
    assert atbs(dataset) == [None] * 3


@pytest.mark.parametrize("call", ["truth", "atb"])
def test_only_managers_load_truth_and_counts(researcher, annotator, call):
    for client in researcher, annotator:
        assert post(client, call, {"a.png": picture_bytes()}).status_code == 403


def test_counts_may_come_as_powershell_and_pandas_write_json(manager, dataset, images):
    def send(body):
        return manager.post(f"{API}atb/", body.encode("utf-8-sig"), content_type="application/json")

    assert send('{"a.png": 3.0}').status_code == 200
    assert "not a whole number" in send('{"b.png": 3.5}').json()["detail"]
    assert atbs(dataset) == [3, None, None]


def test_a_nan_in_a_json_body_is_named_as_the_cause(manager, images):
    body = '{"images": {"a.png": [{"points": [[NaN, 1], [9, 1], [9, 9]]}]}}'
    assert "is NaN" in manager.post(f"{API}truth/", body, content_type="application/json").json()["detail"]


def test_truth_that_lacks_an_image_says_how_to_give_one_without_text(manager, images):
    assert "empty file" in post(manager, "truth", {"gt_a.txt": QUAD}).json()["warnings"][0]


@pytest.mark.parametrize("image_id", [1, "1"])
def test_a_coco_id_in_quotes_is_an_id_before_it_is_a_name(manager, dataset, images, image_id):
    add_image(dataset, "1.png")
    post(manager, "truth", coco({"a.png": image_id, "1.png": 2}))
    post(manager, "submissions", {"r.json": [{"image_id": "1", "bbox": [20, 20, 80, 30]}]}, method="m")

    assert Detections.objects.get().image.name == "a.png"
