"""A study with no ground truth, from the keys to the scores, against figures worked by hand.

image   ATB   alpha   beta
first    3    T M     F T
second   1    T T     T F     alpha's second TDB is surplus: there is one text to find.
third    2    F F     M I

alpha: 4 TDB, 2 FDB, 1 MDB, 3 found.  R = 3/6, P = 3/6, F = 1/2, MDR = 1/4.
beta:  3 TDB, 2 FDB, 1 MDB, 3 found.  R = 3/6, P = 3/5, F = 6/11, MDR = 1/3.
"""

from playwright.sync_api import expect

from tests.browser.judging.desk import Desk


def cells(page, name):
    """The first word of each cell in a table's row: an interval may follow a score."""
    row = page.get_by_role("row").filter(has=page.get_by_role("rowheader", name=name)).first
    return " ".join(text.split()[0] for text in row.get_by_role("cell").all_inner_texts())


def test_typed_counts_and_verdicts_give_the_scores_worked_by_hand(open_page, manager, images):
    desk = Desk(page := open_page(manager.user, "/d/signs/judge/"))
    # The crops alternate between alpha and beta.
    for image, keys in zip(images, ["t f m t 3", "t t t f 1", "f m f i 2"], strict=True):
        desk.shows(image.name)
        desk.press(f"{keys} Enter")
    desk.saved()
    page.get_by_role("link", name="See the leaderboard").click()

    # Rank; R, P, F, MDR, FPR; ATB, TDB, FDB, MDB, surplus, missed.
    assert cells(page, "beta") == "1 0.500 0.600 0.545 0.333 0.400 6 3 2 1 0 3"
    assert cells(page, "alpha") == "2 0.500 0.500 0.500 0.250 0.500 6 4 2 1 1 3"

    page.get_by_role("region", name="Ranking").get_by_role("link", name="alpha").click()
    assert [cells(page, image.name) for image in images] == [
        "0.667 1.000 0.800 0.500 0.000 3 2 0 1 0 1",
        "1.000 0.500 0.667 0.000 0.500 1 2 0 0 1 0",
        "0.000 0.000 0.000 – 1.000 2 0 2 0 0 2",
    ]

    page.get_by_role("link", name=images[0].name).click()
    expect(page.get_by_role("heading", level=1)).to_have_text(images[0].name)
    assert (cells(page, "Recall"), cells(page, "MDR")) == ("0.667", "0.500")
    drawn = page.get_by_role("img", name=images[0].name, exact=True).locator("polygon")
    assert drawn.evaluate_all("polygons => polygons.map(polygon => polygon.dataset.verdict)") == [
        "TDB",
        "MDB",
    ]
