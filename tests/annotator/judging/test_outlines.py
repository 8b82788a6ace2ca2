from tests.factories import add_submission, box
from tests.judging import API, judge, task_of, team

WORD, OTHER = box(10, 10, 80, 40), box(110, 10, 180, 40)


def draw(client, image, version, *shapes, complete=False):
    shapes = [{"points": shape.points, "ignore": shape.ignore} for shape in shapes]
    body = {"version": version, "shapes": shapes, "complete": complete}
    return client.put(f"{API}/images/{image.pk}/outlines/", body)


def test_outlines_count_only_once_complete(dataset, image, annotator):
    add_submission(dataset, "east", {"a.png": [OTHER]})
    judge(annotator, image, atb=4)
    draft = draw(annotator, image, 0, WORD, box(0, 60, 20, 90, ignore=True)).json()
    assert (draft["atb"], draft["blocks"][0]["suggestion"]) == (4, "TDB")
    done = draw(annotator, image, 1, WORD, box(0, 60, 20, 90, ignore=True), complete=True).json()
    assert (done["atb"], done["blocks"][0]["suggestion"]) == (1, "FDB")
    assert draw(annotator, image, 2, WORD).json()["atb"] == 4


def test_a_stale_edit_is_refused_and_a_repeated_one_is_not(image, annotator, manager):
    assert draw(annotator, image, 0, WORD).status_code == 200
    assert draw(annotator, image, 0, WORD).status_code == 200
    assert draw(manager, image, 0, OTHER).status_code == 409
    image.refresh_from_db()
    assert (image.outlines, image.outlines_version) == ([WORD], 1)


def test_on_a_panel_a_draft_is_hidden_from_the_others(dataset, image):
    first, second = team(dataset, 2, panel=2)
    draw(first, image, 0, WORD)
    assert task_of(second, image)["outlines"] is None
    assert draw(second, image, 1, OTHER).status_code == 409
    assert len(task_of(first, image)["outlines"]["shapes"]) == 1
