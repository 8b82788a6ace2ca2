"""The server catches up while it is idle, and gives way to requests."""

import queue
import threading
import time
from contextlib import contextmanager

import pytest
from django.core.signals import request_finished, request_started
from django.db import transaction

from annotator.models import Dataset
from benchmarks.server import Server
from blockmark import upkeep
from blockmark.idle import IdleWorker
from scoring.models import StoredCounts
from scoring.protocols import PROTOCOLS
from scoring.results import counts
from tests.factories import add_image, add_submission, add_truth, box, picture_bytes
from tests.judging import judge, row_of

WORD, OTHER = box(10, 10, 80, 40), box(110, 10, 180, 40)
LULL, PATIENCE = 0.01, 30


@contextmanager
def a_request():
    request_started.send(None)
    yield
    request_finished.send(None)


@pytest.fixture
def image(dataset):
    image = add_image(dataset, "a.png")
    add_truth(dataset, {"a.png": [WORD, OTHER]})
    add_submission(dataset, "east", {"a.png": [WORD]})
    return image


def test_after_upkeep_a_reader_has_nothing_to_count_or_survey(image, manager, monkeypatch):
    keep_up = upkeep.Upkeep()
    keep_up()
    image.refresh_from_db()
    assert (image.summary_version > 0, image.waiting) == (True, 1)
    assert StoredCounts.objects.count() == len(PROTOCOLS)

    judge(manager, image, (WORD, "TDB"))
    keep_up()
    monkeypatch.delattr(counts, "_recount")
    assert row_of(manager, "east")["recall"] == 0.5


def test_upkeep_passes_over_a_dataset_that_has_not_changed(image, django_assert_num_queries):
    keep_up = upkeep.Upkeep()
    keep_up()
    with django_assert_num_queries(1):
        keep_up()


def test_a_dataset_that_fails_is_logged_once_and_holds_up_no_other(dataset, monkeypatch, caplog):
    Dataset.objects.create(slug="other")
    monkeypatch.setattr(upkeep, "catch_up", lambda _: 1 / 0)
    keep_up = upkeep.Upkeep()
    keep_up()
    keep_up()
    assert [record.args for record in caplog.records] == [("other",), ("signs",)]


def test_work_gives_way_to_a_request_once_its_transaction_ends_and_resumes_later(transactional_db):
    steps, request_came = queue.SimpleQueue(), threading.Event()

    def work():
        try:
            with transaction.atomic():
                steps.put("began")
                request_came.wait(PATIENCE)
                Dataset.objects.get_or_create(slug="kept")
            steps.put(f"counted {Dataset.objects.count()}")
        finally:
            steps.put("ended")

    with IdleWorker(work, LULL):
        assert steps.get(timeout=PATIENCE) == "began"
        with a_request():
            request_came.set()
            assert steps.get(timeout=PATIENCE) == "ended"
            assert Dataset.objects.get().slug == "kept"
        assert [steps.get(timeout=PATIENCE) for _ in range(3)] == ["began", "counted 1", "ended"]


def test_a_running_server_counts_an_upload_that_nobody_has_read(tmp_path):
    with Server(tmp_path) as server:
        (client,) = server.accounts("mona", admin=True)
        api = f"{server.api}datasets/signs/"
        client.post(f"{server.api}datasets/", json={"slug": "signs", "name": "Signs"})
        client.post(f"{api}images/", files={"file": ("a.png", picture_bytes())})
        # A file is sent after its request's thread has moved on, and must not count as a request for good.
        assert client.get(server.url + client.get(f"{api}images/").json()["results"][0]["url"]).ok
        blocks = [{"points": WORD.points}]
        client.post(f"{api}submissions/", json={"method": "east", "images": {"a.png": blocks}})
        deadline = time.monotonic() + PATIENCE
        while server.python("print(StoredCounts.objects.exists())") != "True":
            assert time.monotonic() < deadline
