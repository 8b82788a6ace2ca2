"""The account page and the API's reference."""

from playwright.sync_api import expect

from tests.chromium import accessibility_violations
from tests.people import make_user


def test_a_token_is_made_shown_and_revoked(open_page):
    page = open_page(make_user("anna"), "/account/")
    page.get_by_label("What is it for?").fill("Laptop")
    page.get_by_role("button", name="Make a token").click()
    expect(page.locator("#curl")).to_contain_text(page.inner_text("#token"))
    assert accessibility_violations(page) == []

    page.get_by_role("button", name="Revoke Laptop").click()
    expect(page.get_by_role("status")).to_have_text("The token has been revoked.")


def test_the_reference_makes_calls_with_the_browsers_login(open_page):
    page = open_page(make_user("anna"), "/api/v1/docs/")
    page.locator('.opblock-post [data-path="/api/v1/datasets/"]').click()
    page.get_by_role("button", name="Try it out").click()
    page.locator("textarea").fill('{"slug": "signs", "name": "Signs"}')
    with page.expect_response("**/api/v1/datasets/") as call:
        page.get_by_role("button", name="Execute").click()
    assert call.value.status == 201
