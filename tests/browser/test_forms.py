"""Double clicks, held keys and reloads have one effect."""

from urllib.parse import urlsplit

import pytest
from django.contrib.auth.models import User
from django.contrib.sessions.models import Session
from playwright.sync_api import expect

from annotator.models import Dataset, Invitation
from blockmark.accounts import links
from blockmark.accounts.tokens import create_token
from blockmark.models import Token
from scoring.models import Report
from tests.people import PASSWORD, make_user
from tests.sending import API, post


def watch_posts(page):
    """Stops the page's clock, so that a second click is a quick one however slow the machine is."""
    posts = []
    page.clock.set_fixed_time(1_900_000_000)
    page.on("request", lambda request: request.method == "POST" and posts.append(request.url))
    return posts


def centre(locator):
    locator.scroll_into_view_if_needed()
    box = locator.bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


@pytest.fixture
def three_of_each(dataset, manager):
    for name in "abc":
        make_user(name, dataset, "annotator")
        create_token(manager.user, name)
    post(manager, "tallies", {"paper.csv": "method,ATB,TDB,FDB,MDB\na,5,4,1,0\nb,5,4,1,0\nc,5,4,1,0"})


@pytest.mark.parametrize("clicks", [1, 2], ids=["quick", "counted by the system"])
@pytest.mark.parametrize(
    ("path", "button", "left"),
    [
        ("/d/signs/members/", "Remove", User.objects.filter(memberships__role="annotator")),
        ("/account/", "Revoke", Token.objects),
        ("/d/signs/leaderboard/reported/", "Remove", Report.objects),
    ],
)
def test_a_second_click_that_lands_on_the_next_page_takes_no_other_row(
    open_page, manager, three_of_each, path, button, left, clicks
):
    page = open_page(manager.user, path, viewport={"width": 1280, "height": 1200})
    posts, buttons = watch_posts(page), page.get_by_role("button", name=button)
    # With a message at the top already, the next row comes to lie exactly where this one is.
    with page.expect_navigation():
        buttons.first.click()
    page.clock.set_fixed_time(1_900_000_010)
    spot = centre(buttons.first)
    with page.expect_navigation():
        page.mouse.click(*spot)
    assert centre(buttons.first) == spot

    page.clock.set_fixed_time(1_900_000_010 + (0.12 if clicks == 1 else 0.8))
    page.mouse.down(click_count=clicks)
    page.mouse.up(click_count=clicks)
    page.reload()
    assert (len(posts), left.count()) == (2, 1)

    page.clock.set_fixed_time(1_900_000_020)
    with page.expect_navigation():
        page.mouse.click(*centre(buttons.first))
    assert left.count() == 0


@pytest.mark.parametrize("how", ["double click", "Enter twice", "held Enter"])
@pytest.mark.parametrize("link", ["invitation", "set-up", "dataset"])
def test_creating_something_succeeds_once(open_page, manager, link, how):
    if link == "dataset":
        page = open_page(manager.user, "/new/")
        page.get_by_label("Name", exact=True).fill("Shops")
    else:
        invitation = manager.post(f"{API}invitations/", {"role": "researcher"}).json()["link"]
        page = open_page(None, urlsplit(invitation).path if link == "invitation" else links.set_up_path())
        page.get_by_label("Username").fill("nina")
        for field in page.get_by_label("Password").all():
            field.fill(PASSWORD)
    posts, spot = watch_posts(page), centre(page.get_by_role("button", name="Create"))

    with page.expect_navigation():
        if how == "double click":
            page.mouse.dblclick(*spot, delay=30)
        for _ in range(2 * (how != "double click")):
            (page.keyboard.press if how == "Enter twice" else page.keyboard.down)("Enter")

    expect(page.get_by_role("button", name="Sign out")).to_be_visible()
    expect(page.locator(".error, .errorlist")).to_have_count(0)
    assert (len(posts), Dataset.objects.count() + User.objects.count()) == (1, 3)


@pytest.mark.parametrize(
    ("path", "button", "made"),
    [("/account/", "Make a token", Token), ("/d/signs/members/", "Make a link", Invitation)],
)
def test_reloading_makes_no_second_secret_and_signing_in_again_returns_to_the_page(
    open_page, manager, path, button, made
):
    page = open_page(manager.user, path)
    page.get_by_role("button", name=button).click()
    expect(page.locator(".secret").first).to_be_visible()
    page.reload()
    assert (made.objects.count(), page.locator(".secret").count()) == (1, 0)

    Session.objects.all().delete()
    page.get_by_role("button", name=button).click()
    page.get_by_label("Username").fill("Mona")
    page.get_by_label("Password").fill(PASSWORD)
    page.get_by_role("button", name="Sign in").click()
    expect(page.get_by_role("button", name=button)).to_be_visible()
    assert made.objects.count() == 1


def test_a_page_left_open_saves_what_was_typed_and_leaves_the_rest(open_page, manager):
    manager.patch(API, {"public": True, "guidelines": "Lines.\nWhole ones."})
    page = open_page(manager.user, "/d/signs/settings/")
    manager.patch(API, {"public": False, "guidelines": "Words."})
    other_tab = page.context.new_page()
    other_tab.goto("/sign-in/")
    other_tab.get_by_label("Username").fill("mona")
    other_tab.get_by_label("Password").fill(PASSWORD)
    with other_tab.expect_navigation():
        other_tab.keyboard.press("Enter")

    page.get_by_label("Name").fill("Shops")
    page.get_by_role("button", name="Save").click()
    expect(page.get_by_role("status")).to_have_text("The settings are saved.")
    assert Dataset.objects.values_list("name", "public", "guidelines").get() == ("Shops", False, "Words.")


def test_adding_a_member_again_shows_why_nothing_changed(open_page, manager, researcher):
    page = open_page(manager.user, "/d/signs/members/", viewport={"width": 390, "height": 600})
    page.get_by_label("Username").fill("Ravi")
    page.get_by_role("button", name="Add").click()

    expect(page.get_by_text("ravi is a member already, as researcher")).to_be_in_viewport()
