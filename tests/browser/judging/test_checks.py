"""What a person sees of checks. Which images get one, and how it is marked, is tested without a browser."""

import pytest
from playwright.sync_api import expect

from annotator.judging import attention
from annotator.models import Attention, Check, Judgement
from tests.browser.judging.assisted import LINE, PROPOSED, add_assisted_study
from tests.browser.judging.desk import open_desk
from tests.chromium import accessibility_violations
from tests.factories import box
from tests.judging import id_of

HALF = box(140, 20, 220, 50)


@pytest.fixture
def dataset(dataset):
    dataset.checks = True
    dataset.save()
    return dataset


def plant(annotator, image, kind):
    attention.begin(image.dataset, annotator.user)
    extra = {"block": HALF.points, "block_id": id_of(HALF)} if kind == "half" else {}
    text = {"text": box(*LINE).points, "is_from_truth": False, "shown_count": len(PROPOSED) - (not extra)}
    Check.objects.create(image=image, annotator=annotator.user, kind=kind, **text, **extra)


def dismiss_miss(desk, words):
    dialog = desk.page.get_by_role("dialog", name="You missed a check")
    expect(dialog.get_by_text(words)).to_be_visible()
    desk.look()
    desk.look()
    desk.press("Enter")


def test_a_check_that_is_passed_goes_by_unremarked(open_page, annotator, dataset):
    images = add_assisted_study(dataset)
    plant(annotator, images[0], "half")
    desk = open_desk(open_page, annotator, images[0].name)
    desk.page.locator(f'[data-block="{id_of(HALF)}"][data-verdict="TDB"]').get_by_text("M").click()
    desk.press("Enter")
    desk.shows(images[1].name)
    desk.saved()
    assert Attention.objects.values_list("passed", "missed").get() == (1, 0)
    expect(desk.page.get_by_role("dialog")).to_have_count(0)


@pytest.mark.parametrize(("view", "title"), [("judge", "0.png"), ("wall", "8 blocks of 1 image")])
def test_a_miss_is_shown_and_its_image_comes_back_with_the_persons_marks(
    open_page, annotator, dataset, view, title
):
    (image,) = add_assisted_study(dataset, images=1)
    plant(annotator, image, "half")
    desk = open_desk(open_page, annotator, title, f"/d/signs/{view}/")
    desk.press("i Enter")
    expect(desk.page.locator("#missed polygon")).to_have_attribute("points", "140,20,220,20,220,50,140,50")
    assert accessibility_violations(desk.page) == []
    dismiss_miss(desk, "covers only part of its text")
    desk.shows(title.replace("8", "7"))
    assert (len(desk.crops()), desk.crops().count("I")) == (7, 1)
    assert not Judgement.objects.exclude(verdicts={}).exists()

    desk.look()
    desk.press("Enter")
    expect(desk.page.locator("#end")).to_be_visible()
    desk.saved()
    assert len(Judgement.objects.get().verdicts) == 7


def test_a_text_that_was_left_out_is_there_when_its_image_comes_back(open_page, annotator, dataset):
    images = add_assisted_study(dataset)
    plant(annotator, images[0], "left_out")
    desk = open_desk(open_page, annotator, images[0].name)
    assert desk.texts() == PROPOSED[1:]
    desk.press("Enter")
    dismiss_miss(desk, "left without a number")
    desk.shows(images[0].name)
    assert sorted(desk.texts()) == sorted(PROPOSED)


def test_a_third_miss_in_a_row_stops_the_queue_and_says_so_after_a_reload_too(open_page, annotator, dataset):
    images = add_assisted_study(dataset)
    plant(annotator, images[0], "half")
    Attention.objects.update(missed=2, misses_in_a_row=2)
    desk = open_desk(open_page, annotator, images[0].name)
    desk.press("Enter")
    dismiss_miss(desk, "Your queue is stopped")
    for _ in range(2):
        expect(desk.page.get_by_role("heading", name="Your queue is stopped")).to_be_visible()
        expect(desk.page.get_by_role("button", name="Confirm")).to_be_disabled()
        desk.page.reload()
