from playwright.sync_api import expect

from annotator.models import Contribution
from tests.browser.judging.desk import Desk, add_study, open_desk, stored
from tests.chromium import accessibility_violations
from tests.factories import add_truth, box


def open_wall(open_page, annotator, title):
    return open_desk(open_page, annotator, title, "/d/signs/wall/")


def test_one_key_sets_a_page_of_sixty_and_clicks_mark_the_exceptions(open_page, annotator, dataset):
    images = add_study(dataset, images=17)
    desk = open_wall(open_page, annotator, "60 blocks of 15 images")
    expect(desk.tiles.nth(59)).to_be_in_viewport(ratio=1)
    desk.press("Shift+F")
    twin = images[0].detections.get(submission__method__name="beta").block_ids[0]
    desk.page.locator(f'[data-block="{twin}"] canvas').first.click()
    desk.press("ArrowRight m")
    assert desk.crops().strip("f") == "TM"
    assert accessibility_violations(desk.page) == []
    desk.press("Enter")
    desk.shows("8 blocks of 2 images")
    desk.look()
    desk.press("Enter")
    expect(desk.page.locator("#end")).to_be_visible()
    desk.saved()

    assert [stored(image)[1] for image in images] == ["FTMF"] + ["FFFF"] * 14 + ["TTTT"] * 2
    assert Contribution.objects.get().changed == 59

    desk.press("u")
    desk.shows("8 blocks of 2 images")
    desk.saved()
    assert stored(images[-1]) == (None, "----")


def test_crops_are_grouped_by_suggestion_with_the_doubtful_first(open_page, annotator, dataset):
    plain, doubtful = add_study(dataset, images=2)
    add_truth(dataset, {plain.name: [box(10, 10, 60, 25)], doubtful.name: [box(10, 10, 66, 25)]})
    desk = open_wall(open_page, annotator, "8 blocks of 2 images")
    assert desk.crops() == "ttffffff"

    desk.press("v")
    desk.says(doubtful.name, "#context")
    expect(desk.page.locator("#context .focus polygon").last).to_be_visible()
    assert accessibility_violations(desk.page) == []
    desk.press("m v")
    expect(desk.page.locator("#context")).to_be_hidden()
    desk.press("Enter")
    desk.saved()
    assert (stored(plain)[1], stored(doubtful)[1]) == ("TFFF", "MFFF")


def test_the_image_view_asks_for_the_counts_that_the_wall_left(open_page, annotator, images):
    desk = open_wall(open_page, annotator, "12 blocks of 3 images")
    desk.press("Enter")
    desk.saved()
    desk.page.get_by_role("link", name="The image view").click()
    desk.shows(images[0].name)
    desk.press("5 Enter")
    desk.saved()
    assert stored(images[0]) == (5, "TTTT")


def test_an_image_whose_picture_never_comes_can_be_skipped(open_page, annotator, images):
    page = open_page(annotator.user, "/")
    page.context.route(f"**{images[1].url}", lambda route: route.abort())
    page.goto("/d/signs/wall/")
    desk = Desk(page)
    desk.says("12 blocks of 3 images", "#title")
    desk.press("Shift+F")
    page.get_by_role("button", name="Skip its image").click()
    desk.shows("8 blocks of 2 images")
    desk.look()
    desk.press("Enter")
    desk.says("You skipped 1 image", "#end")
    desk.saved()
    assert [stored(image)[1] for image in images] == ["FFFF", "----", "FFFF"]
