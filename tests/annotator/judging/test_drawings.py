"""What an annotator draws is the truth only where that overrules nobody. Elsewhere it awaits approval."""

import pytest

from annotator.models import Drawing
from tests.factories import add_submission, add_truth, box
from tests.judging import API, draw, judge, next_task, row_of, task_of, team

WORD, OTHER, THIRD = box(10, 10, 80, 40), box(110, 10, 180, 40), box(10, 60, 80, 90)


@pytest.fixture(autouse=True)
def east(dataset, image):
    add_submission(dataset, "east", {"a.png": [WORD]})


@pytest.fixture
def loaded(dataset, image, annotator):
    """A finished study of loaded truth, which is at version 1."""
    add_truth(dataset, {"a.png": [WORD]})
    judge(annotator, image, (WORD, "TDB"))


def truth(image):
    image.refresh_from_db()
    return image.outlines if image.outlines_complete else None


def waiting(client):
    return client.get(f"{API}/drawings/").json()["results"]


def decide(client, drawing, decision):
    return client.put(
        f"{API}/drawings/{drawing['id']}/", {"decision": decision, "version": drawing["version"]}
    )


def listed(manager):
    return {name for name, _, count in manager.get("/d/signs/review/").context["tabs"] if count}


@pytest.mark.parametrize("complete", [True, False])
def test_an_annotators_change_to_loaded_truth_changes_no_score(loaded, image, annotator, manager, complete):
    task = draw(annotator, image, 1, OTHER, THIRD, complete=complete).json()
    assert (task["awaits_approval"], len(task["outlines"]["shapes"]), task["atb"]) == (True, 2, 1)
    assert (truth(image), row_of(manager, "east")["recall"]) == ([WORD], 1)
    assert len(task_of(manager, image)["outlines"]["shapes"]) == 1
    assert listed(manager) == {"drawings"}


def test_a_manager_approves_a_change_and_the_next_one_waits_again(loaded, image, annotator, manager):
    draw(annotator, image, 1, WORD, OTHER, complete=True)
    (drawing,) = waiting(manager)
    assert (drawing["annotator"], drawing["changes_truth"], len(drawing["shapes"])) == ("anna", True, 2)
    assert [decide(manager, drawing, "approved").status_code for _ in range(2)] == [200, 200]
    assert (row_of(manager, "east")["recall"], listed(manager)) == (0.5, set())
    assert image.earlier_outlines.get().outlines == [WORD]
    assert decide(manager, drawing, "rejected").status_code == 409

    assert draw(annotator, image, 2, complete=True).json()["awaits_approval"]
    assert truth(image) == [WORD, OTHER]


def test_a_rejected_change_gives_way_to_the_truth_and_can_still_be_approved(
    loaded, image, annotator, manager
):
    draw(annotator, image, 1, OTHER, complete=True)
    (drawing,) = waiting(manager)
    form = {"drawing": drawing["id"], "version": drawing["version"]}
    page = f"/d/signs/review/{image.pk}/?list=drawings"
    assert "1 new" in manager.get(page).text
    assert manager.post(page, form | {"decision": "rejected"}, format="multipart")["Location"] == page
    task = task_of(annotator, image)
    assert (task["awaits_approval"], task["outlines"]["shapes"][0]["points"][0]) == (False, [10, 10])
    assert (truth(image), listed(manager)) == ([WORD], set())

    history = f"/d/signs/review/{image.pk}/outlines/"
    assert "rejected by mona" in manager.get(history).text
    manager.post(history, form | {"decision": "approved"}, format="multipart")
    assert truth(image) == [OTHER]


def test_nobody_approves_outlines_that_changed_after_they_saw_them(loaded, image, annotator, manager):
    draw(annotator, image, 1, WORD, OTHER, complete=True)
    (seen,) = waiting(manager)
    draw(annotator, image, 2, complete=True)
    assert (decide(manager, seen, "approved").status_code, truth(image)) == (409, [WORD])


def test_a_change_that_is_undone_leaves_nothing_to_approve(loaded, image, annotator, manager):
    draw(annotator, image, 1, WORD, OTHER, complete=True)
    assert not draw(annotator, image, 2, WORD, complete=True).json()["awaits_approval"]
    assert not Drawing.objects.exists()
    # A page that was offline goes on counting.
    assert draw(annotator, image, 3, WORD, THIRD, complete=True).json()["outlines"]["version"] == 4
    assert draw(annotator, image, 3, WORD, OTHER, complete=True).status_code == 409


def test_the_manager_is_warned_of_a_change_to_truth_that_has_changed_since(loaded, image, annotator, manager):
    draw(annotator, image, 1, WORD, OTHER, complete=True)
    assert "has changed since" not in manager.get("/d/signs/drawings/").text
    draw(manager, image, 1, WORD, THIRD, complete=True)
    assert "has changed since" in manager.get("/d/signs/drawings/").text


def test_somebody_who_judges_alone_draws_and_corrects_an_images_first_truth_at_once(dataset, image):
    first, second = team(dataset, 2, panel=1)
    draw(first, image, 0, WORD, complete=True)
    assert not draw(first, image, 1, WORD, OTHER, complete=True).json()["awaits_approval"]
    assert draw(second, image, 2, complete=True).json()["awaits_approval"]
    assert truth(image) == [WORD, OTHER]


def test_truth_that_a_manager_has_reopened_is_still_not_an_annotators(loaded, image, annotator, manager):
    draw(manager, image, 1, WORD)
    assert draw(annotator, image, 2, OTHER, complete=True).json()["awaits_approval"]
    assert truth(image) is None


@pytest.mark.parametrize(("counted", "atb", "waits"), [(1, 1, False), (5, 5, True)])
def test_outlines_do_not_overrule_a_managers_sheet_unapproved(image, annotator, manager, counted, atb, waits):
    manager.post(f"{API}/atb/", {"a.png": counted})
    task = draw(annotator, image, 0, WORD, complete=True).json()
    assert (task["atb"], task["awaits_approval"]) == (atb, waits)


def test_on_a_panel_outlines_give_only_their_authors_count_and_suggestions(dataset, image, manager):
    first, second = team(dataset, 2, panel=2)
    own = draw(first, image, 0, OTHER, THIRD, complete=True).json()
    assert (own["atb"], own["blocks"][0]["suggestion"], own["awaits_approval"]) == (2, "FDB", True)
    other = next_task(second)
    assert (other["atb"], other["atb_open"], other["blocks"][0]["suggestion"]) == (None, True, "TDB")
    assert (other["outlines"]["shapes"], truth(image)) == ([], None)

    judge(second, image, atb=3)
    assert listed(manager) == {"disputes", "drawings"}


@pytest.mark.parametrize("typed", [None, 7])
def test_outlines_that_are_no_longer_complete_give_back_the_typed_count(dataset, image, typed):
    (person,) = team(dataset, 1, panel=2)
    judge(person, image, atb=typed)
    assert draw(person, image, 0, WORD, complete=True).json()["atb"] == 1
    assert draw(person, image, 1, WORD, OTHER, complete=True).json()["atb"] == 2
    assert draw(person, image, 2, WORD, OTHER).json()["atb"] == typed


def test_a_second_person_approves_once_no_answer_is_open(dataset, image, manager):
    first, second = team(dataset, 2, panel=2)
    draw(first, image, 0, WORD, complete=True)
    draw(second, image, 0, box(11, 11, 81, 41), complete=True)
    judge(first, image, (WORD, "TDB"))
    drawing = waiting(manager)[0]
    assert (waiting(second), decide(second, drawing, "approved").status_code) == ([], 404)

    judge(second, image, (WORD, "TDB"))
    assert waiting(second) == [drawing]
    assert decide(first, drawing, "approved").status_code == 404
    assert decide(second, drawing, "rejected").status_code == 403
    assert decide(second, drawing, "approved").status_code == 200
    assert (truth(image), waiting(manager), listed(manager)) == ([WORD], [], set())
    assert task_of(second, image)["outlines"]["shapes"][0]["points"][0] == [10, 10]


def test_a_second_annotator_cannot_approve_a_change_to_truth(loaded, dataset, image, annotator, manager):
    (other,) = team(dataset, 1, panel=1)
    draw(annotator, image, 1, complete=True)
    (drawing,) = waiting(manager)
    assert (waiting(other), decide(other, drawing, "approved").status_code) == ([], 404)


def test_truth_that_arrives_while_somebody_draws_takes_the_place_of_their_drawing(dataset, image, manager):
    (person,) = team(dataset, 1, panel=2)
    for version, shapes in enumerate([[OTHER], [OTHER, THIRD]]):
        draw(person, image, version, *shapes, complete=True)
    add_truth(dataset, {"a.png": [WORD]})
    assert (waiting(manager), task_of(person, image)["blocks"][0]["suggestion"]) == ([], "TDB")
    assert draw(person, image, 2, THIRD).status_code == 409
    assert draw(person, image, 1, WORD, THIRD, complete=True).json()["awaits_approval"]
