import json

import pytest
from playwright.sync_api import expect

from annotator.models import Change, Practice, Reservation
from blockmark.demo.lessons import FOLDER
from tests.browser.judging.desk import bounds, open_desk
from tests.chromium import accessibility_violations

LESSONS = json.loads((FOLDER / "lessons.json").read_bytes())


def middle(text):
    left, top, right, bottom = bounds(text["points"])
    return (left + right) / 2, (top + bottom) / 2


def correct_texts(desk, lesson):
    """As its instruction says."""
    proposals, texts = lesson["task"]["proposals"], lesson["texts"]
    if "bricks" in lesson["instruction"]:
        desk.page.mouse.click(*desk.number(1))
        desk.click(*middle(texts[1]))
    elif "join" in lesson["instruction"]:
        desk.drag(middle(proposals[0]), middle(proposals[1]))
        _, top, gap, bottom = bounds(texts[1]["points"])
        desk.drag((gap + 20, top - 15), (gap + 20, bottom + 15))
    elif lesson["task"]["atb_open"] and not proposals:
        desk.press(str(len(texts)))


def correct_crops(desk, lesson):
    for block in lesson["task"]["blocks"]:
        tile, right = desk.page.locator(f'[data-block="{block["id"]}"]'), lesson["verdicts"][block["id"]]
        if tile.get_attribute("data-verdict") != right:
            tile.get_by_role("button", name=right[0], exact=True).click()


@pytest.mark.parametrize("assistant", ["lines", "off"])
def test_whoever_follows_the_instructions_is_right_each_time_and_nothing_counts(
    open_page, annotator, dataset, images, assistant
):
    dataset.assistant = assistant
    dataset.save()
    lessons = [each for each in LESSONS if each["assisted"] in (None, assistant != "off")]
    desk = open_desk(open_page, annotator, f"Practice 1 of {len(lessons)}", practised=False)
    for lesson in lessons:
        desk.says(lesson["instruction"], "#lesson")
        expect(desk.page.locator("#work")).to_have_attribute("aria-busy", "false")
        correct_texts(desk, lesson)
        correct_crops(desk, lesson)
        desk.press("Enter")
        desk.says(f"Right. {lesson['explanation']}", "#lesson")
        desk.look()
        desk.press("Enter")
    assert (Change.objects.exists(), Reservation.objects.exists()) == (False, False)

    desk.page.get_by_role("button", name="Start judging").click()
    desk.shows(images[0].name)


def test_a_wrong_answer_is_shown_beside_the_right_one(open_page, annotator, images):
    desk = open_desk(open_page, annotator, "Practice 1 of 5", practised=False)
    desk.press("Enter")
    desk.says("Not quite: 1 block had the wrong verdict", "#lesson")
    expect(desk.page.locator('.tile[data-verdict="MDB"]')).to_contain_text("You said TDB")
    assert accessibility_violations(desk.page) == []
    desk.press("f")
    desk.says("This is the right answer", "#remark")


def test_skipping_leads_to_the_page_that_was_asked_for_and_is_remembered(open_page, annotator, images):
    desk = open_desk(open_page, annotator, "Practice 1 of 5", "/d/signs/wall/", practised=False)
    desk.page.get_by_role("button", name="Skip the practice").click()
    desk.shows("12 blocks of 3 images")
    assert Practice.objects.get().user == annotator.user
    desk.page.goto("/d/signs/judge/")
    desk.shows(images[0].name)
