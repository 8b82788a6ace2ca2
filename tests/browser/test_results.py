"""The pages of results, in a real browser."""

import pytest
from playwright.sync_api import expect

from tests.chromium import accessibility_violations
from tests.scoring.study import BOARD, Study
from tests.sending import post


@pytest.fixture
def study(transactional_db, dataset, annotator):
    study = Study(dataset)
    study.judge(annotator)
    study.outline()
    return study


def test_switches_are_kept_in_the_address_and_follow_to_the_evidence(study, researcher, open_page):
    page = open_page(researcher.user, f"{BOARD}/")
    blunt = page.get_by_role("region", name="Ranking").get_by_role("row", name="blunt")

    page.get_by_role("link", name="Literal", exact=True).click()
    page.get_by_label("β").fill("2")
    page.get_by_label("β").press("Enter")
    page.get_by_role("link", name="F2").click()

    assert sorted(page.url.partition("?")[2].split("&")) == [
        "beta=2",
        "counting=literal",
        "protocol=blocks",
        "sort=f",
    ]
    expect(blunt.get_by_role("cell").nth(1)).to_contain_text("0.667")
    blunt.get_by_role("link").last.click()
    expect(page.get_by_role("heading", name="Missed texts")).to_be_visible()
    page.get_by_role("link", name="b.png").click()
    expect(page.get_by_role("row", name="F2")).to_contain_text("0.000")


def test_the_menu_downloads_the_table_as_it_is_shown(study, researcher, open_page):
    page = open_page(researcher.user, f"{BOARD}/?protocol=iou")

    page.get_by_text("Export").click()
    with page.expect_download() as download:
        page.get_by_role("link", name="Markdown").click()

    assert "protocol iou" in download.value.path().read_text()


@pytest.mark.parametrize("color_scheme", ["light", "dark"])
def test_axe_finds_nothing(study, manager, open_page, color_scheme):
    post(manager, "tallies", {"paper.csv": "method,ATB,TDB,FDB,MDB\npaper,5,4,1,0"})
    page = open_page(manager.user, f"{BOARD}/", color_scheme=color_scheme)
    own = ["", "evidence/missed/", f"images/{study.b.pk}/", "curve/", "uploads/", "delete/"]

    for path in ["", "compare/", "agreement/", "reported/", *(f"{study.sharp.pk}/{each}" for each in own)]:
        assert page.goto(f"{BOARD}/{path}").ok
        assert accessibility_violations(page) == [], path
