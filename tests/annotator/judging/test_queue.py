import threading
from collections import Counter
from datetime import timedelta

import pytest
from django.db import connection
from django.utils import timezone

from annotator.models import Reservation
from tests.factories import add_image, add_submission, add_truth, box
from tests.judging import API, asked, finish, id_of, judge, next_task, order, row_of, task_of, team

LEFT, RIGHT = box(10, 10, 80, 40), box(110, 10, 180, 40)


def add_images(dataset, count):
    images = [add_image(dataset, f"{number:02}.png") for number in range(count)]
    add_submission(dataset, "east", {image.name: [LEFT] for image in images})
    return images


def expire():
    Reservation.objects.update(expires_at=timezone.now() - timedelta(seconds=1))


def test_the_queue_is_shuffled_and_gives_each_image_once(dataset, annotator):
    names = [image.name for image in add_images(dataset, 12)]
    given = []
    while task := next_task(annotator):
        given.append(task["name"])
        finish(annotator, task)
    assert given != names
    assert sorted(given) == names


def test_asking_again_gives_the_image_already_held(dataset, annotator):
    add_images(dataset, 3)
    assert next_task(annotator)["id"] == next_task(annotator)["id"]


def test_a_reserved_image_goes_to_nobody_else_until_the_reservation_expires(dataset):
    (image,) = add_images(dataset, 1)
    first, second = team(dataset, 2, panel=1)
    assert next_task(first)["id"] == image.pk
    assert next_task(second) is None
    assert order(second).items() >= {"tasks": [], "reserved": [], "left": 1, "held": 1, "skipped": 0}.items()
    expire()
    assert next_task(second)["id"] == image.pk
    assert order(first, count=0, have=[image.pk])["reserved"] == []


def test_a_lapsed_reservation_is_taken_again_if_the_seat_is_free(dataset):
    (image,) = add_images(dataset, 1)
    first, second = team(dataset, 2, panel=1)
    next_task(first)
    expire()
    assert order(first, count=0, have=[image.pk])["reserved"] == [image.pk]
    assert next_task(second) is None


def test_images_are_reserved_ahead_and_can_be_given_back(dataset):
    add_images(dataset, 3)
    first, second = team(dataset, 2, panel=1)
    held = [task["id"] for task in order(first, count=2)["tasks"]]
    (last,) = order(first, count=5, have=held)["tasks"]
    assert next_task(second) is None
    first.delete(f"{API}/tasks/", {"keep": held})
    assert [task["id"] for task in order(second, count=5)["tasks"]] == [last["id"]]


def test_a_half_answered_block_is_put_only_to_as_many_as_it_lacks(dataset, image):
    add_submission(dataset, "east", {"a.png": [LEFT, RIGHT]})
    first, second, third, fourth = team(dataset, 4, panel=2)
    judge(first, image, (LEFT, "TDB"))
    assert asked(next_task(second)) == {id_of(LEFT), id_of(RIGHT)}
    assert asked(next_task(third)) == {id_of(RIGHT)}
    assert next_task(fourth) is None
    assert asked(next_task(second)) == {id_of(LEFT), id_of(RIGHT)}


def test_what_a_majority_has_settled_is_not_asked_again(dataset, image):
    add_submission(dataset, "east", {"a.png": [LEFT, RIGHT]})
    first, second, third = team(dataset, 3, panel=3)
    judge(first, image, (LEFT, "TDB"), (RIGHT, "TDB"), atb=2)
    judge(second, image, (LEFT, "TDB"), (RIGHT, "FDB"), atb=2)
    task = next_task(third)
    assert (asked(task), task["atb"], task["atb_open"]) == ({id_of(RIGHT)}, 2, False)


def test_a_new_submission_brings_back_only_its_new_shapes(dataset, image, manager):
    add_submission(dataset, "east", {"a.png": [LEFT]})
    first, second = team(dataset, 2, panel=1)
    finish(first, next_task(first))
    add_submission(dataset, "copy", {"a.png": [LEFT]})
    assert next_task(second) is None
    add_submission(dataset, "craft", {"a.png": [LEFT, RIGHT]})
    assert asked(next_task(second)) == {id_of(RIGHT)}
    assert [row_of(manager, name)["complete"] for name in ("east", "copy", "craft")] == [True, True, False]


def test_an_image_without_blocks_is_handed_out_for_its_count(image, annotator):
    task = next_task(annotator)
    assert (task["blocks"], task["atb"], task["atb_open"]) == ([], None, True)
    judge(annotator, image, atb=0)
    assert next_task(annotator) is None


def test_nobody_is_asked_about_a_block_inside_an_ignore_outline(dataset, image, annotator):
    add_truth(dataset, {"a.png": [box(0, 0, 90, 50, ignore=True)]})
    add_submission(dataset, "east", {"a.png": [LEFT]})
    assert next_task(annotator) is None


def test_the_wall_takes_blocks_and_leaves_the_count_to_others(dataset):
    (image,) = add_images(dataset, 1)
    first, second = team(dataset, 2, panel=1)
    (task,) = order(first, blocks_only=True)["tasks"]
    assert not task["atb_open"]
    judge(first, image, (LEFT, "TDB"))
    assert order(first, blocks_only=True)["tasks"] == []
    assert next_task(second)["atb_open"]


def test_a_skipped_image_goes_to_others_and_can_be_brought_back(dataset):
    (image,) = add_images(dataset, 1)
    first, second = team(dataset, 2, panel=1)
    next_task(first)
    judge(first, image, skipped=True)
    assert order(first)["skipped"] == 1
    assert next_task(second)["id"] == image.pk
    second.delete(f"{API}/tasks/")
    assert next_task(first) is None
    first.delete(f"{API}/skips/")
    assert next_task(first)["id"] == image.pk


def test_an_excluded_image_is_not_handed_out(dataset, manager):
    (image,) = add_images(dataset, 1)
    manager.patch(f"{API}/images/{image.pk}/", {"excluded": True})
    assert next_task(manager) is None
    assert task_of(manager, image)["blocks"] == []


def test_earlier_images_are_listed_latest_first(dataset, annotator):
    first, second, third = add_images(dataset, 3)
    judge(annotator, second, atb=1)
    judge(annotator, first, (LEFT, "FDB"))
    judge(annotator, third, skipped=True)
    assert [row["name"] for row in annotator.get(f"{API}/judged/").json()["results"]] == ["00.png", "01.png"]


@pytest.mark.django_db(transaction=True)
def test_people_who_judge_at_once_each_get_a_seat_of_their_own(dataset):
    images, given = add_images(dataset, 10), []

    def work(client):
        while task := next_task(client):
            given.append(task["id"])
            finish(client, task)
        connection.close()

    threads = [threading.Thread(target=work, args=[client]) for client in team(dataset, 6, panel=2)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert Counter(given) == {image.pk: 2 for image in images}


def test_opening_a_new_image_by_its_id_leaves_the_other_seats_free(dataset, image):
    first, second = team(dataset, 2, panel=2)
    task_of(first, image)
    assert next_task(second)["id"] == image.pk


@pytest.mark.parametrize(
    ("step", "undo"), [({"atb": 1}, {"atb": None}), ({"skipped": True}, {"skipped": False})]
)
def test_an_image_reopened_by_undo_goes_to_nobody_else(dataset, image, step, undo):
    first, second = team(dataset, 2, panel=1)
    judge(first, image, **step)
    judge(first, image, **undo)
    assert next_task(second) is None
    assert next_task(first)["id"] == image.pk


def test_looking_at_a_task_reserves_nothing_and_opening_it_does(dataset, image):
    first, second = team(dataset, 2, panel=1)
    assert first.get(f"{API}/images/{image.pk}/task/").json()["atb_open"]
    assert not dataset.reservations.exists()
    assert task_of(first, image)["atb_open"]
    assert next_task(second) is None
    assert not second.get(f"{API}/images/{image.pk}/task/").json()["atb_open"]


def test_signing_out_gives_back_the_reservations(dataset, image):
    first, second = team(dataset, 2, panel=1)
    next_task(first)
    first.post("/sign-out/")
    assert next_task(second)["id"] == image.pk


def test_listing_many_images_as_held_does_not_reserve_them_all(dataset, annotator, monkeypatch):
    monkeypatch.setattr("annotator.judging.queue.RETAKEN_AT_ONCE", 2)
    have = [add_image(dataset, f"{number}.png").pk for number in range(3)]
    assert len(order(annotator, count=0, have=have)["reserved"]) == 2
