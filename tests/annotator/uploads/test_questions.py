"""An upload that can be read in several ways is refused with the choices, and a dry run draws each."""

import pytest

from annotator.models import Submission
from tests.sending import post, turned_photo


@pytest.fixture
def turned(manager):
    post(manager, "images", {"turned.jpg": turned_photo()})


def images_shown(choice):
    return [preview["image"] for preview in choice["outcome"]["previews"]]


def test_a_refusal_names_the_option_and_its_values(manager, turned):
    response = post(manager, "submissions", {"turned.txt": "10,20,60,40"}, method="east")
    answer = response.json()

    assert (response.status_code, answer["option"], Submission.objects.exists()) == (400, "frame", False)
    assert [choice["value"] for choice in answer["choices"]] == ["stored", "upright"]
    assert all(choice.keys() == {"value", "title"} for choice in answer["choices"])


def test_a_dry_run_draws_each_frame_on_a_turned_photo(manager, images, turned):
    answer = post(
        manager, "truth", {"a.txt": "20,20,100,50", "turned.txt": "10,20,60,40"}, dry_run="true"
    ).json()
    stored, upright = answer["choices"]

    assert images_shown(stored) == images_shown(upright) == ["turned.jpg"]
    assert min(stored["outcome"]["previews"][0]["shapes"][0]["points"]) == [60, 10]
    assert answer["frames"] == {each["value"]: each["outcome"]["previews"] for each in answer["choices"]}


def test_a_dry_run_says_what_storing_would(manager, images):
    post(manager, "submissions", {"a.txt": "20,20,100,50"}, method="East")

    assert (
        post(manager, "submissions", {"a.txt": "1,1,9,9"}, method="east", dry_run="true").json()["method"]
        == "East"
    )
    assert "no blocks at all" in post(manager, "submissions", {"a.txt": ""}, dry_run="true").json()["detail"]
