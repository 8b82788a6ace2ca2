import numpy as np
import pytest
from playwright.sync_api import expect

from tests.browser.judging.desk import BLOCKS, open_desk, stored
from tests.chromium import accessibility_violations
from tests.factories import add_image, add_truth, box
from tests.judging import draw, judge, team


def outlines(desk, image):
    expect(desk.page.locator("#saved")).to_have_attribute("data-state", "saved")
    image.refresh_from_db()
    return image.outlines


def near(points):
    return pytest.approx(np.array(points), abs=0.6)


def test_boxes_rotated_boxes_and_polygons_are_drawn_ignored_and_completed(desk, images):
    desk.press("b")
    desk.drag((10, 10), (100, 25))
    desk.press("r")
    desk.drag((110, 10), (150, 40))
    desk.click(124, 33)
    desk.press("x p")
    corners = [(10, 40), (90, 40), (90, 60), (50, 63), (10, 60)]
    for corner in [*corners, corners[0]]:
        desk.click(*corner)
    assert accessibility_violations(desk.page) == []

    upright, rotated, polygon = outlines(desk, images[0])
    assert upright.points == near(box(10, 10, 100, 25).points)
    assert rotated.points == near([(110, 10), (150, 40), (144, 48), (104, 18)])
    assert polygon.points == near(corners)
    assert (rotated.ignore, images[0].outlines_complete, desk.crops()) == (True, False, "tttt")

    desk.press("d")
    expect(desk.page.locator("#atb")).to_have_value("2")
    assert desk.crops() == "mttf"
    desk.press("Enter")
    desk.shows(images[1].name)
    desk.saved()
    assert stored(images[0]) == (None, "MTTF")


def test_an_outline_is_resized_moved_turned_deleted_and_brought_back(desk, images):
    desk.press("b")
    desk.drag((60, 40), (100, 50))
    desk.drag((100, 50), (120, 60))
    desk.press("a")
    desk.drag((90, 50), (99, 50))
    desk.press("ArrowRight")
    assert outlines(desk, images[0])[0].points == near(box(70, 40, 130, 60).points)

    desk.drag((100, 40 - 24 / desk.view()[0]), (160, 50))
    turned = [(110, 20), (110, 80), (90, 80), (90, 20)]
    assert outlines(desk, images[0])[0].points == near(turned)
    desk.press("Delete")
    assert outlines(desk, images[0]) == []
    desk.press("u")
    assert outlines(desk, images[0])[0].points == near(turned)


def test_a_key_turns_a_tdb_into_an_outline_and_no_other_block(desk, images):
    desk.press("k f k")
    desk.says("Only a TDB", "#remark")
    desk.press("1 Enter")
    assert outlines(desk, images[0]) == [BLOCKS[0]]


def test_a_count_confirmed_while_outlines_wait_to_be_saved_stands(desk, images):
    desk.page.context.set_offline(True)
    desk.press("k 3 Enter")
    desk.says("2 saves waiting")
    desk.page.context.set_offline(False)
    desk.saved()
    desk.press("[")
    expect(desk.page.locator("#atb")).to_have_value("3")
    expect(desk.page.get_by_text("Finished")).to_be_visible()


def test_undo_does_not_take_back_another_persons_outlines(desk, dataset, images):
    add_truth(dataset, {images[0].name: [box(150, 10, 190, 30)]})
    desk.press("k")
    desk.page.get_by_role("button", name="Keep theirs").click()
    expect(desk.page.locator("#atb")).to_have_value("1")
    desk.press("u")
    assert outlines(desk, images[0]) == [box(150, 10, 190, 30)]


@pytest.mark.parametrize(
    ("choice", "lefts"), [("both", [150, 10, 60]), ("mine", [10, 60]), ("theirs", [150])]
)
def test_a_stale_drawing_overwrites_nothing_until_the_person_chooses(
    open_page, manager, dataset, images, choice, lefts
):
    desk = open_desk(open_page, manager, images[0].name)
    add_truth(dataset, {images[0].name: [box(150, 10, 190, 30)]})
    desk.press("b")
    desk.drag((10, 70), (40, 90))
    desk.says("changed elsewhere", "#refusals")
    # This edit names the very version that the other person's made.
    desk.drag((60, 70), (90, 90))
    desk.page.reload()
    desk.says("not saved")
    expect(desk.page.locator(".outlines polygon")).to_have_count(2)
    images[0].refresh_from_db()
    assert images[0].outlines == [box(150, 10, 190, 30)]

    desk.page.get_by_role("button", name=f"Keep {choice}").click()
    assert [outline.points[0][0] for outline in outlines(desk, images[0])] == near(lefts)
    expect(desk.page.locator(".outlines polygon")).to_have_count(len(lefts))
    assert images[0].outlines_complete == (choice != "mine")


def test_a_stray_key_does_not_change_complete_outlines(desk, dataset, images):
    add_truth(dataset, {images[0].name: [BLOCKS[0]]})
    desk.page.reload()
    desk.shows(images[0].name)
    desk.press("k")
    desk.says("The outlines are complete", "#remark")
    assert desk.crops() == "tfff"


def test_two_people_outline_one_image_at_once_and_the_second_approves_the_firsts(desk, dataset, images):
    (other,) = team(dataset, 1, panel=2)
    for image in images[1:]:
        image.delete()
    draw(other, images[0], 0, BLOCKS[0], complete=True)
    judge(other, images[0], *zip(BLOCKS, ["TDB", "FDB", "FDB", "FDB"], strict=True))
    desk.page.reload()
    desk.shows(images[0].name)
    expect(desk.page.locator(".outlines polygon")).to_have_count(0)
    desk.press("k o d")
    expect(desk.page.locator("#atb")).to_have_value("1")
    expect(desk.page.get_by_text("Your outlines await approval")).to_be_visible()
    assert desk.crops() == "Tfff"
    desk.press("Enter")

    desk.page.get_by_role("link", name="See 1 drawing that you can approve").click()
    expect(desk.page.get_by_role("heading", level=2)).to_contain_text("outlined by person0")
    assert accessibility_violations(desk.page) == []
    images[0].refresh_from_db()
    assert images[0].outlines == []
    desk.page.get_by_role("button", name="Approve").click()
    expect(desk.page.get_by_text("No outlines await your approval")).to_be_visible()
    images[0].refresh_from_db()
    assert (images[0].outlines, images[0].outlines_complete) == ([BLOCKS[0]], True)


def test_an_annotator_who_keeps_theirs_over_loaded_truth_asks_for_approval(desk, dataset, images):
    add_truth(dataset, {images[0].name: [BLOCKS[3]]})
    desk.press("k")
    desk.page.get_by_role("button", name="Keep both").click()
    expect(desk.page.get_by_text("Your outlines await approval")).to_be_visible()
    expect(desk.page.locator(".outlines polygon")).to_have_count(2)
    expect(desk.page.locator("#remark")).to_be_empty()
    assert images[0].drawings.get().outlines == [BLOCKS[3], BLOCKS[0]]


def test_outlines_that_were_drawn_beside_a_hidden_draft_meet_no_conflict(desk, dataset, images):
    (other,) = team(dataset, 1, panel=2)
    draw(other, images[0], 0, BLOCKS[3])
    desk.press("k 3 Enter")
    desk.saved()
    assert [drawing.outlines for drawing in images[0].drawings.all()] == [[BLOCKS[3]], [BLOCKS[0]]]


@pytest.mark.parametrize("closing", ["first corner", "Enter", "double click"])
def test_a_small_words_four_corners_make_a_quadrilateral(open_page, annotator, dataset, closing):
    image = add_image(dataset, "wide.png", (1280, 720))
    desk = open_desk(open_page, annotator, image.name)
    corners = box(600, 300, 660, 312).points
    desk.press("p")
    for corner in corners[:3]:
        desk.click(*corner)
    desk.page.mouse.click(*desk.at(*corners[3]), click_count=2 if closing == "double click" else 1)
    if closing == "Enter":
        desk.press("Enter")
    elif closing == "first corner":
        desk.click(602, 301)
    (outline,) = outlines(desk, image)
    assert outline.points == pytest.approx(np.array(corners), abs=1.6)


def test_undo_within_a_polygon_takes_back_its_last_corner_and_no_other_outline(desk, images):
    desk.press("k p")
    for corner in [(110, 10), (190, 10), (150, 90)]:
        desk.click(*corner)
    desk.press("u")
    desk.click(190, 40)
    desk.click(110, 40)
    desk.press("Enter")
    expect(desk.page.locator(".outlines polygon")).to_have_count(2)
    desk.press("1 Enter")
    first, second = outlines(desk, images[0])
    assert (first, second.points) == (BLOCKS[0], near(box(110, 10, 190, 40).points))
