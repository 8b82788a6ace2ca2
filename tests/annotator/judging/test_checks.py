"""Checks on attention."""

from random import Random

import pytest

from annotator.judging.checks import schedule
from annotator.models import Attention, Check
from tests.annotator.judging.street import (
    LOWER,
    NOISE,
    REAL,
    TEXTS,
    UPPER,
    add_street,
    careful,
    careless,
    check_every_image,
    extra_blocks,
    has_check,
    person,
    save,
)
from tests.factories import add_truth
from tests.judging import API, as_texts, asked, next_task, order, row_of, task_of, team
from tests.scoring.study import download, printed, read, text_of

KINDS = list(Check.Kind)
NOTHING = dict.fromkeys(["atb", "tdb", "fdb", "mdb", "ignored", "found", "surplus"], 0)


@pytest.fixture
def street(dataset):
    return add_street(dataset, 6)


@pytest.fixture
def kind(request, monkeypatch):
    """Every image gets a check, of this kind."""
    check_every_image(monkeypatch, chosen := getattr(request, "param", Check.Kind.HALF))
    return chosen


each_kind = pytest.mark.parametrize("kind", KINDS, indirect=True)


def answer_next(client, manner):
    task = next_task(client, checks=True)
    return task, save(client, task, manner(task))


def record(manager, name="anna"):
    found = person(manager, name)
    return found["checks_passed"], found["checks_missed"]


def counts(manager):
    return row_of(manager, "east")["counts"]


@pytest.mark.parametrize(("kind", "suggestion"), [("half", "TDB"), ("whole", "FDB")], indirect=["kind"])
def test_an_extra_block_has_a_wrong_suggestion_and_looks_like_the_others(street, annotator, kind, suggestion):
    task = next_task(annotator, checks=True)
    plain = read(annotator, f"images/{task['id']}/task/")
    (extra,) = extra_blocks(task)

    assert extra["suggestion"] == suggestion != careful(task)["verdicts"][extra["id"]]
    assert task | {"blocks": []} == plain | {"blocks": []}
    assert (extra.keys(), extra["group"], len(extra["id"])) == (plain["blocks"][0].keys(), "texts", 16)
    (left, top), _, (right, bottom), _ = extra["points"]
    assert extra["points"] == [[left, top], [right, top], [right, bottom], [left, bottom]]
    assert all(value.is_integer() for value in (left, top, right, bottom))


@pytest.mark.parametrize("kind", ["left_out"], indirect=True)
def test_a_text_that_is_left_out_leaves_no_trace_in_the_suggestions(street, annotator, kind):
    task = next_task(annotator, checks=True)

    assert (len(task["proposals"]), asked(task)) == (1, REAL)
    assert sorted(block["suggestion"] for block in task["blocks"]) == ["FDB", "FDB", "TDB"]


@each_kind
def test_the_same_task_again_has_the_same_check(street, annotator, kind):
    task = next_task(annotator, checks=True)

    assert next_task(annotator, checks=True) == task
    assert annotator.post(f"{API}/images/{task['id']}/task/?checks=true").json() == task
    assert Check.objects.count() == 1


def test_there_are_none_unless_the_caller_asks_and_the_dataset_has_them(street, annotator, manager, kind):
    assert not has_check(next_task(annotator))
    assert not has_check(read(annotator, f"images/{street[0].pk}/task/", checks="true"))
    manager.patch(f"{API}/", {"checks": False})

    assert not has_check(next_task(annotator, checks=True))
    assert not Check.objects.exists()


def test_an_image_without_a_sure_text_gets_none(street, annotator, manager, kind):
    manager.patch(f"{API}/", {"assistant": "off"})

    assert not has_check(next_task(annotator, checks=True))


def test_outlines_give_checks_too(street, dataset, annotator, manager, kind):
    add_truth(dataset, {image.name: [UPPER, LOWER] for image in street})
    _, receipt = answer_next(annotator, careless)

    assert (receipt["missed_check"]["kind"], record(manager)) == ("half", (0, 1))


@each_kind
def test_a_passed_check_enters_no_score_export_or_agreement(street, dataset, manager, kind):
    extra = set()
    for client in team(dataset, 2, panel=2):
        for _ in street:
            task, receipt = answer_next(client, careful)
            assert (has_check(task), receipt.keys()) == (True, {"atb", "late", "kept"})
            extra |= asked(task) - REAL

    progress = read(manager, "progress/")
    assert counts(manager) == NOTHING | {"atb": 12, "tdb": 12, "fdb": 6, "found": 12}
    assert [(each["verdicts"], each["checks_passed"]) for each in progress["annotators"]] == [(18, 6)] * 2
    assert [(each["texts_added"], each["texts_removed"]) for each in progress["annotators"]] == [(0, 0)] * 2
    assert (progress["verdict_alpha"], progress["verdicts_left"]) == (1, 0)
    shown = download(manager, "verdicts.csv").decode() + manager.get(f"/d/signs/review/{task['id']}/").text
    assert not any(block in shown for block in extra)


@each_kind
def test_after_a_miss_the_image_comes_back_and_counts_only_then(street, annotator, manager, kind):
    first, receipt = answer_next(annotator, careless)
    assert (receipt["missed_check"]["kind"], receipt["atb"], counts(manager)) == (kind, None, NOTHING)
    assert (record(manager), person(manager)["verdicts"]) == ((0, 1), 0)
    assert next_task(manager)["id"] != first["id"]

    again, receipt_again = answer_next(annotator, careful)
    assert (again["id"], again["missed_check"]) == (first["id"], receipt["missed_check"])
    assert (has_check(again), asked(again), "missed_check" in receipt_again) == (False, REAL, False)
    assert (counts(manager)["found"], record(manager)) == (2, (0, 1))
    assert task_of(annotator, street[0])["missed_check"] is None


@each_kind
@pytest.mark.parametrize("key", ["", "first save"])
@pytest.mark.parametrize(("manner", "expected"), [(careless, (0, 1)), (careful, (1, 0))])
def test_a_save_that_is_sent_again_is_marked_once(street, annotator, manager, kind, key, manner, expected):
    task = next_task(annotator, checks=True)
    receipts = [save(annotator, task, manner(task) | {"key": key}) for _ in range(4)]

    assert receipts == receipts[:1] * 4
    assert (record(manager), counts(manager)["found"]) == (expected, 2 * expected[0])


def test_a_missed_save_that_is_replayed_after_the_image_came_back_does_not_count(
    street, annotator, manager, kind
):
    task = next_task(annotator, checks=True)
    save(annotator, task, careless(task) | {"key": "first"})
    next_task(annotator, checks=True)
    save(annotator, task, careless(task) | {"key": "first"})

    assert (record(manager), counts(manager)) == ((0, 1), NOTHING)


def test_putting_a_miss_right_at_once_makes_the_answers_count_but_stays_a_miss(
    street, annotator, manager, kind
):
    task, _ = answer_next(annotator, careless)
    save(annotator, task, careful(task))

    assert (record(manager), counts(manager)["found"]) == ((0, 1), 2)


@pytest.mark.parametrize("kind", ["left_out"], indirect=True)
@pytest.mark.parametrize(
    ("body", "expected"),
    [({"atb": 2}, (1, 0)), ({"atb": 1}, (0, 1)), ({"atb": 0}, (0, 0)), ({"verdicts": {}}, (0, 0))],
)
def test_a_typed_count_passes_if_it_is_above_the_proposals(street, annotator, manager, kind, body, expected):
    save(annotator, next_task(annotator, checks=True), body)

    assert record(manager) == expected


@pytest.mark.parametrize("kind", ["left_out"], indirect=True)
def test_adding_some_other_text_does_not_pass(street, annotator, manager, kind):
    task = next_task(annotator, checks=True)
    save(annotator, task, {"texts": task["proposals"] + as_texts(NOISE)})

    assert record(manager) == (0, 1)


@pytest.mark.parametrize("kind", ["left_out"], indirect=True)
def test_a_check_that_the_latest_task_lacked_is_not_marked(street, annotator, manager, kind):
    next_task(annotator, checks=True)
    manager.patch(f"{API}/", {"assistant": "off"})
    save(annotator, next_task(annotator, checks=True), {"atb": 1})

    assert record(manager) == (0, 0)


@pytest.mark.parametrize(("verdict", "texts"), [("IGNORE", TEXTS), ("FDB", [])])
def test_an_answer_that_doubts_the_proposal_itself_is_neither_pass_nor_miss(
    street, annotator, manager, kind, verdict, texts
):
    task = next_task(annotator, checks=True)
    receipt = save(annotator, task, {"verdicts": dict.fromkeys(asked(task), verdict), "texts": texts})

    assert (record(manager), receipt["atb"]) == ((0, 0), len(texts))


def test_three_misses_in_a_row_stop_a_person_and_set_aside_all_since_their_last_pass(
    street, annotator, manager, kind
):
    answer_next(annotator, careful)
    receipts = [answer_next(annotator, careless)[1] for _ in range(5)]  # Two of them came back.

    assert [receipt.get("stopped", False) for receipt in receipts] == [False] * 4 + [True]
    assert (counts(manager)["found"], person(manager)["images"], record(manager)) == (2, 1, (1, 3))
    refused = annotator.post(f"{API}/next/")
    assert (refused.status_code, "until a manager has looked" in refused.text) == (403, True)
    assert order(annotator, count=5)["stopped"]
    assert next_task(manager)["id"] == street[1].pk
    for page in "review", "progress":
        assert "anna missed three checks in a row" in text_of(manager.get(f"/d/signs/{page}/"))
    assert text_of(manager.get("/d/signs/progress/annotators/anna/")).count("where MDB is right") == 3
    assert "found none wrong" in printed("check_counts")


def test_a_pass_between_misses_stops_nobody(street, annotator, manager, kind):
    for manner in careless, careless, careful, careless, careless:
        if "missed_check" in answer_next(annotator, manner)[1]:
            answer_next(annotator, careful)

    assert (record(manager), person(manager)["stopped"], counts(manager)["found"]) == ((1, 4), False, 10)


def test_a_manager_is_told_of_misses_and_goes_on(street, manager, kind):
    receipts = [answer_next(manager, careless)[1] for _ in range(8)]

    assert ["missed_check" in receipt for receipt in receipts] == [True, False] * 4
    assert (person(manager, "mona")["stopped"], counts(manager)["found"]) == (False, 8)


@pytest.mark.parametrize("blocks_only", [False, True], ids=["one by one", "on the wall"])
def test_saves_that_waited_offline_are_set_aside_once_their_author_is_stopped(
    street, annotator, manager, kind, blocks_only
):
    tasks = order(annotator, count=6, checks=True, blocks_only=blocks_only)["tasks"]
    manners = [careless] * 3 + [careful] * 3
    receipts = [save(annotator, task, manner(task)) for task, manner in zip(tasks, manners, strict=True)]

    assert [receipt.get("stopped", False) for receipt in receipts] == [False] * 2 + [True] * 4
    assert (person(manager)["images"], read(manager, "progress/")["verdicts_left"]) == (0, 18)
    manager.patch(f"{API}/annotators/anna/", {"set_aside": False})
    assert (person(manager)["images"], next_task(annotator)["missed_check"]["kind"]) == (3, kind)


@pytest.mark.parametrize("kind", ["left_out"], indirect=True)
def test_the_wall_asks_for_no_count_and_so_gets_extra_blocks(street, annotator, kind):
    tasks = order(annotator, count=6, checks=True, blocks_only=True)["tasks"]

    assert [(task["proposals"], len(extra_blocks(task))) for task in tasks] == [(TEXTS, 1)] * 6


def test_a_miss_takes_back_the_verdicts_that_an_earlier_screen_of_the_wall_saved(
    street, annotator, manager, kind
):
    (task,) = order(annotator, checks=True, blocks_only=True)["tasks"]
    given = careless(task)["verdicts"]
    save(annotator, task, {"verdicts": {block: given.pop(block) for block in REAL}})
    save(annotator, task, {"verdicts": given})

    (again,) = order(annotator, checks=True, blocks_only=True)["tasks"]
    assert (again["id"], asked(again), person(manager)["verdicts"]) == (task["id"], REAL, 0)


def test_somebody_who_only_presses_enter_is_stopped_early_with_nothing_in_a_score(
    dataset, annotator, manager
):
    add_street(dataset, 12)
    for _ in range(7):  # At worst two plain images, three checks, and two images that come back.
        if answer_next(annotator, careless)[1].get("stopped"):
            break

    assert (person(manager)["stopped"], counts(manager)) == (True, NOTHING)
    assert download(manager, "verdicts.csv").count(b"anna") == 0


@pytest.mark.parametrize(("passed", "gap"), [(0, 2.5), (5, 10)])
@pytest.mark.parametrize("held", [0, 8])
def test_checks_come_every_second_or_third_image_at_first_and_then_every_tenth(passed, gap, held):
    rng, attention, ahead, checks = Random(0), Attention(passed=passed), [], 0
    for _ in range(5_000):
        ahead.append(schedule.is_due(attention, ahead, rng))
        if len(ahead) > held:
            checks += (is_check := ahead.pop(0))
            attention.images_since_check = 0 if is_check else attention.images_since_check + 1

    assert 5_000 / checks == pytest.approx(gap, rel=0.1)


def test_a_check_comes_at_once_after_a_miss():
    attention = Attention(passed=50)
    schedule.note_answer(attention, passed=False)

    assert all(schedule.is_due(attention, [], Random(seed)) for seed in range(20))
