import pytest
from playwright.sync_api import expect

from annotator.jobs.models import Job
from annotator.models import Judgement, Proposals
from tests.browser.judging.assisted import (
    BRICKS,
    BROKEN,
    LEFT,
    LINE,
    MISSED,
    PROPOSED,
    RIGHT,
    add_assisted_study,
)
from tests.browser.judging.desk import TABLET, bounds, open_desk, propose
from tests.chromium import accessibility_violations
from tests.factories import add_submission, box
from tests.judging import id_of

AT_FIRST = "fftmttf"


@pytest.fixture
def images(dataset, transactional_db):
    return add_assisted_study(dataset)


def stored_texts(image):
    judgement = Judgement.objects.get(image=image)
    assert judgement.atb == len(judgement.texts)
    return [bounds(text.points) for text in judgement.texts]


def headings(desk):
    return desk.page.locator(".tiles h2:visible")


def test_an_image_opens_counted_and_grouped_and_enter_alone_confirms_it(desk, images):
    assert (desk.texts(), desk.crops()) == (PROPOSED, AT_FIRST)
    expect(headings(desk)).to_contain_text(["A missed text? 2", "On the texts 4", "Probably false 1"])
    expect(desk.page.locator(".tile .number:visible")).to_have_text(["1", "1", "2", "4"])
    assert desk.tiles.nth(6).bounding_box()["height"] < desk.tiles.nth(0).bounding_box()["height"]
    assert accessibility_violations(desk.page) == []
    assert not Judgement.objects.exists()

    desk.press("Enter")
    desk.saved()
    assert stored_texts(images[0]) == PROPOSED
    assert not images[0].dataset.images.filter(outlines_complete=True).exists()


def test_one_click_or_drag_corrects_a_text_and_the_suggestions_follow(desk, images):
    desk.page.mouse.click(*desk.number(3))
    assert (desk.texts(), desk.crops()) == ([LINE, LEFT, RIGHT], "fftmtff")
    desk.drag((100, 95), (190, 95))
    assert (desk.texts(), desk.crops()) == ([LINE, BROKEN], "fftmmff")
    desk.drag((130, 12), (130, 58))
    halves = [(60, 20, 130, 50), (130, 20, 220, 50)]
    assert (desk.texts(), desk.crops()) == ([*halves, BROKEN], "ffttmff")
    desk.click(330, 165)
    assert (desk.texts(), desk.crops()) == ([*halves, BROKEN, MISSED], "tmttmff")

    desk.press("Enter")
    desk.saved()
    assert stored_texts(images[0]) == [*halves, BROKEN, MISSED]


def test_a_drag_draws_a_text_or_stretches_one_and_a_click_on_nothing_leaves_a_point(desk):
    desk.drag((200, 165), (360, 165))
    desk.drag((100, 35), (250, 35))
    desk.click(330, 100)
    assert desk.texts() == [(60, 20, 250, 50), LEFT, RIGHT, BRICKS, MISSED, (330, 100, 330, 100)]
    assert desk.crops() == "tmmmttf"


def test_keys_alone_remove_join_cut_and_add(desk):
    desk.press("Shift+N x")
    assert desk.texts() == [LINE, LEFT, RIGHT]
    desk.press("Shift+N g")
    assert desk.texts() == [LINE, BROKEN]
    desk.press("ArrowLeft ArrowLeft /")  # From the crop of LEFT to the one that holds half of LINE.
    assert desk.texts() == [(60, 20, 130, 50), (130, 20, 220, 50), BROKEN]
    desk.press("e")
    assert desk.texts()[3] == (200, 100, 200, 100)
    desk.press("ArrowDown")
    assert desk.texts()[3][1] > 100


def test_fingers_alone_remove_join_cut_and_add(chromium_only, open_page, annotator, images):
    desk = open_desk(open_page, annotator, images[0].name, **TABLET)
    session = desk.page.context.new_cdp_session(desk.page)
    desk.page.touchscreen.tap(*desk.number(3))
    for start, end in [((100, 95), (190, 95)), ((130, 12), (130, 58))]:
        for kind, place in ("touchStart", start), ("touchMove", end), ("touchEnd", end):
            finger = dict(zip("xy", desk.at(*place), strict=True))
            session.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": [finger]})
    desk.page.touchscreen.tap(*desk.at(330, 165))
    desk.page.get_by_role("button", name="Confirm").tap()
    desk.shows(images[1].name)
    desk.saved()
    assert stored_texts(images[0]) == [(60, 20, 130, 50), (130, 20, 220, 50), BROKEN, MISSED]


def test_a_true_block_where_no_text_lies_is_a_text_until_that_verdict_is_taken_back(desk):
    desk.press("t")
    assert (desk.texts(), desk.crops()) == ([*PROPOSED, MISSED], "Tmtmttf")
    desk.press("ArrowLeft f")
    assert (desk.texts(), desk.crops()) == (PROPOSED, "Fftmttf")


def test_a_text_goes_when_the_block_that_is_like_it_is_false_and_not_when_a_piece_is(desk):
    desk.click_crop(3)
    assert desk.texts() == PROPOSED
    desk.click_crop(5)
    assert (desk.texts(), desk.crops()) == ([LINE, LEFT, RIGHT], "fftFtFf")
    desk.press("t")
    assert desk.texts() == PROPOSED


def test_ignoring_a_text_removes_it_and_suggests_the_same_for_its_pieces(desk):
    desk.press("ArrowRight ArrowRight i")
    assert (desk.texts(), desk.crops()) == ([LEFT, RIGHT, BRICKS], "ffIittf")
    desk.press("ArrowLeft t")
    assert (desk.texts(), desk.crops()) == ([LEFT, RIGHT, BRICKS, LINE], "ffTmttf")


def test_undo_takes_back_each_correction_and_a_confirmed_count(desk, images):
    desk.drag((100, 95), (190, 95))
    desk.press("t Enter")
    desk.shows(images[1].name)
    desk.press("u")
    desk.shows(images[0].name)
    assert desk.texts() == [LINE, BROKEN, BRICKS, MISSED]
    desk.until(lambda: not Judgement.objects.exclude(atb=None, texts=None).exists())
    desk.look()
    desk.press("u u")
    assert (desk.texts(), desk.crops()) == (PROPOSED, AT_FIRST)


def test_corrections_outlast_a_reload_and_wait_out_a_lost_connection(desk, images):
    desk.drag((100, 95), (190, 95))
    desk.page.reload()
    desk.shows(images[0].name)
    desk.page.context.set_offline(True)
    desk.page.mouse.click(*desk.number(2))
    assert (desk.texts(), desk.crops()) == ([LINE, BROKEN], "fftmmff")
    desk.press("Enter")
    desk.says("1 save waiting")
    desk.page.context.set_offline(False)
    desk.saved()
    assert stored_texts(images[0]) == [LINE, BROKEN]


def test_a_typed_number_is_kept_without_the_texts(desk, images):
    desk.press("7")
    desk.says("Only the number will be kept", "#remark")
    desk.press("Enter")
    desk.saved()
    assert Judgement.objects.values_list("atb", "texts").get() == (7, None)


def test_a_later_upload_gets_its_suggestions_from_the_corrected_texts(desk, dataset, images):
    desk.page.mouse.click(*desk.number(3))
    desk.press("t Enter")
    desk.saved()
    add_submission(dataset, "beta", {images[0].name: [box(282, 22, 378, 48), box(290, 150, 360, 180)]})
    desk.page.goto(f"/d/signs/judge/?image={images[0].pk}")
    desk.shows(images[0].name)
    assert [crop for crop in desk.crops() if crop.islower()] == ["f", "m"]


def test_proposals_that_come_late_reach_the_next_image_and_not_the_open_one(open_page, annotator, images):
    Proposals.objects.all().delete()
    Job.objects.create(dataset=images[0].dataset, kind="proposing")
    desk = open_desk(open_page, annotator, images[0].name)
    expect(desk.page.get_by_text("No proposals yet")).to_be_visible()
    with desk.page.expect_response(
        lambda response: response.url.endswith("/tasks/") and response.json()["tasks"]
    ):
        for image in images:
            propose(image, [box(*LINE)])
    desk.view()
    assert (desk.crops(), desk.page.locator("#atb").input_value()) == ("ttttttt", "")
    desk.press("1 Enter")
    desk.shows(images[1].name)
    assert desk.texts() == [LINE]


def test_the_wall_has_the_same_suggestions_and_its_verdicts_correct_the_texts(open_page, annotator, dataset):
    (image,) = add_assisted_study(dataset, images=1)
    desk = open_desk(open_page, annotator, "7 blocks of 1 image", "/d/signs/wall/")
    assert desk.crops() == "fftttmf"
    expect(headings(desk)).to_contain_text(["A missed text? 2", "On the texts 4", "Probably false 1"])
    desk.press("t m")
    desk.page.locator(f'[data-block="{id_of(box(*BRICKS))}"] canvas').click()
    desk.press("Enter")
    desk.saved()

    desk.page.get_by_role("link", name="The image view").click()
    desk.shows(image.name)
    assert desk.texts() == [LINE, LEFT, RIGHT, MISSED]


def test_the_numbers_of_lines_close_together_do_not_hide_each_other(open_page, annotator, images):
    lines = [(100, 50, 200, 54), (100, 55, 200, 59)]
    Proposals.objects.update(shapes=[box(*line) for line in lines])
    desk = open_desk(open_page, annotator, images[0].name)
    desk.page.mouse.click(*desk.number(0))
    assert desk.texts() == lines[1:]
