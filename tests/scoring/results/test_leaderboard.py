"""The leaderboard and each image's scores, through the API and the command."""

import io
import json

import pytest
from django.core.management import call_command
from django.db import connection
from django.test.utils import CaptureQueriesContext

from annotator.errors import Refusal
from tests.factories import add_image, add_submission, add_truth
from tests.judging import API, judge
from tests.scoring.study import BOARD, LEFT, NOISE, RIGHT, read, rows


def test_typed_counts_and_verdicts_give_the_scores_worked_by_hand(study, annotator, researcher):
    study.judge(annotator)

    result = read(researcher, "leaderboard/")

    sharp, blunt = result["results"]
    assert (result["protocol"], result["images"]) == ("blocks", 3)
    assert (sharp["method"], sharp["rank"], sharp["submission"]) == ("sharp", 1, study.sharp.pk)
    assert sharp["counts"] == {"atb": 3, "tdb": 3, "fdb": 1, "mdb": 0, "ignored": 0, "found": 3, "surplus": 0}
    assert [sharp[name] for name in ("recall", "precision", "f")] == pytest.approx([1, 3 / 4, 6 / 7])
    assert [blunt[name] for name in ("rank", "recall", "mdr")] == pytest.approx([2, 2 / 3, 1])


def test_with_outlines_a_split_text_earns_one_credit_unless_counted_literally(finished, researcher):
    assert rows(researcher)["blunt"]["recall"] == pytest.approx(1 / 3)
    assert rows(researcher)["blunt"]["counts"]["surplus"] == 1
    assert rows(researcher, counting="literal")["blunt"]["recall"] == pytest.approx(2 / 3)


def test_average_beta_and_sort_are_honoured(finished, researcher):
    assert rows(researcher, average="mean")["sharp"]["f"] == pytest.approx((1 + 2 / 3) / 2)
    assert rows(researcher, beta=2)["sharp"]["f"] == pytest.approx(15 / 16)
    add_submission(finished.dataset, "timid", {"a.png": [LEFT]})
    assert list(rows(researcher, sort="precision")) == ["timid", "sharp", "blunt"]


def test_an_unfinished_method_is_provisional_and_scored_on_its_finished_images(study, annotator, researcher):
    judge(annotator, study.a, (LEFT, "TDB"), (RIGHT, "FDB"), atb=2)
    judge(annotator, study.b, (LEFT, "TDB"), atb=1)

    sharp = rows(researcher)["sharp"]

    assert (sharp["complete"], sharp["rank"], sharp["finished"], sharp["f"]) == (False, None, 1, 0.5)


def test_an_excluded_image_counts_for_nobody(finished, manager):
    manager.patch(f"{API}/images/{finished.b.pk}/", {"excluded": True})

    for protocol in ("blocks", "iou"):
        sharp = rows(manager, protocol=protocol)["sharp"]
        assert (sharp["images"], sharp["f"]) == (2, 1)


def test_protocols_with_outlines_score_only_the_images_that_have_them(study, researcher):
    assert rows(researcher, protocol="iou")["sharp"]["images"] == 0
    add_truth(study.dataset, {"b.png": [LEFT]})

    sharp = rows(researcher, protocol="iou")["sharp"]

    assert sharp["counts"] == {"truth": 1, "detections": 2, "recall_credit": 1, "precision_credit": 1}
    assert (sharp["images"], sharp["rank"], sharp["mdr"]) == (1, 1, None)


def test_the_signature_changes_with_what_a_score_rests_on_and_nothing_else(finished, annotator, researcher):
    def signatures():
        return [rows(researcher, protocol=protocol)[method]["signature"] for protocol, method in cases]

    cases = [("blocks", "sharp"), ("blocks", "blunt"), ("iou", "sharp")]
    before = signatures()
    judge(annotator, finished.b, (LEFT, "FDB"), (NOISE, "TDB"))  # The same counts from other verdicts.

    assert [now == then for now, then in zip(signatures(), before, strict=True)] == [False, True, True]


@pytest.mark.parametrize("name", ["protocol", "counting", "average", "beta", "sort"])
def test_an_unknown_option_is_refused_by_name(study, researcher, name):
    assert name in read(researcher, "leaderboard/", status=400, **{name: "nan"})["detail"]
    assert f"{name} must be" in researcher.get(f"{BOARD}/", {name: "nan"}).text


def test_each_image_has_a_row_which_can_be_paged_and_sorted(finished, researcher):
    call = f"submissions/{finished.sharp.pk}/images/"

    page = read(researcher, call, page_size=2)

    assert (page["count"], page["previous"]) == (3, None)
    assert [(row["image"], row["precision"], row["counts"]["atb"]) for row in page["results"]] == [
        ("a.png", 1, 2),
        ("b.png", 0.5, 1),
    ]
    assert read(researcher, call, page_size=2, page=2)["results"][0]["f"] is None
    assert [row["image"] for row in read(researcher, call, sort="f")["results"]] == [
        "b.png",
        "a.png",
        "c.png",
    ]
    assert [row["image"] for row in read(researcher, call, sort="-f")["results"]] == [
        "a.png",
        "b.png",
        "c.png",
    ]


def test_the_command_prints_what_the_api_gives(finished, researcher):
    def run(*arguments):
        call_command("leaderboard", *arguments, stdout=(output := io.StringIO()))
        return output.getvalue()

    assert json.loads(run("signs", "--json", "--beta", "2")) == read(researcher, "leaderboard/", beta=2)
    assert "0.8571" in run("signs")
    with pytest.raises(Refusal, match="no dataset other"):
        run("other")


def test_queries_do_not_grow_with_methods_or_images(finished, annotator, researcher):
    def queries(verdict):
        rows(researcher)
        judge(annotator, finished.b, (NOISE, verdict))
        pages = ["", f"{finished.sharp.pk}/", f"{finished.sharp.pk}/evidence/true/", "compare/", "agreement/"]
        with CaptureQueriesContext(connection) as captured:
            assert {researcher.get(f"{BOARD}/{page}").status_code for page in pages} == {200}
        return len(captured)

    few = queries("TDB")
    for number in range(4):
        add_truth(finished.dataset, {add_image(finished.dataset, f"{number}.png").name: [LEFT]})
        add_submission(finished.dataset, f"method {number}", {"b.png": [LEFT, NOISE]})

    assert queries("FDB") <= few
