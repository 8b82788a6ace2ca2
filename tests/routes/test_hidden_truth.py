"""Every answer that a participant can get, searched for the truth."""

import io
import re
import zipfile

import pytest
from rest_framework.test import APIClient

from annotator.models import Dataset, Method
from tests.factories import add_image, add_submission, add_truth, box
from tests.judging import judge
from tests.routes.calling import DECISIONS, PARTS, leaving_no_trace, path_of, send
from tests.routes.decisions import Decision
from tests.sending import post, turned_photo

PLANTED = box(1237, 613, 1871, 947, text="Quokka")
FOUND, RIVALS = box(1230, 610, 1860, 940, score=0.9), box(1319, 677, 1753, 883, score=0.5, text="Numbat")
SECRETS = re.compile(rb"Quokka|Numbat|wombat|bilby|(?<![\w.-])(?:1237|1871|1319|1753)(?!\w)")
QUERIES = [
    *("", "protocol=iou", "protocol=blocks", "iou=0.9", "subset=none", "subsets=none", "tag=none"),
    "state=included",
]
# The turned photo's texts, in its upright frame and as its pixels are stored.
UPRIGHT = [box(10, top, 40, top + 20) for top in (10, 50, 90, 130)]
STORED = "".join(f"{top},60,{top + 20},60,{top + 20},90,{top},90\n" for top in (10, 50, 90, 130))
UPLOADS = [
    {"a.txt": "1230,610,1860,610,1860,940,1230,940"},
    {"a.txt": "1,1,9,1,9,9,1,9\n" * 30},  # It fits nothing.
    {"a.txt": "9000,9000,9900,9000,9900,9900,9000,9900"},  # It lies outside the image.
    {"a.txt": "1230,610,1860,940"},
    {"a.txt": "no numbers"},
    {"turned.txt": STORED},
    {"nobody.txt": "1,1,9,1,9,9,1,9"},
]


@pytest.fixture
def arguments(dataset, manager, researcher, annotator, participant, stored_files):
    """A public challenge with truth, verdicts, a tag, a rival's method and the participant's own."""
    image = add_image(dataset, "a.png", size=(2000, 1000))
    post(manager, "images", {"turned.jpg": turned_photo()})
    add_truth(dataset, {"a.png": []})
    add_truth(dataset, {"a.png": [PLANTED], "turned.jpg": UPRIGHT})
    manager.post("/api/v1/datasets/signs/tags/", {"a.png": ["wombat"]})
    add_submission(dataset, "east", {"a.png": [FOUND]}, participant.user)
    add_submission(dataset, "mser", {"a.png": [RIVALS]}).method.submissions.update(note="bilby")
    judge(annotator, image, (FOUND, "TDB"), (RIVALS, "MDB"))
    Dataset.objects.update(public=True)
    found = {"slug": dataset.slug, "image_id": image.pk}
    for part in PARTS:
        found |= part.arguments(dataset, image)
    return found


def content_of(answer):
    content = answer.getvalue()
    if not zipfile.is_zipfile(io.BytesIO(content)):
        return content
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        return b"".join(name.encode() + archive.read(name) for name in archive.namelist())


def answers_to(client, arguments, queries=QUERIES):
    """Requests with their answers: every route, for their own method and a rival's, and then uploads."""
    rival = Method.objects.get(name="mser")
    rivals = arguments | {"method_id": rival.pk, "submission_id": arguments["rival_id"]}
    for route, decisions in DECISIONS.items():
        if "<slug>" not in route and route not in ("", "api/v1/datasets/"):
            continue
        for method, decision in ({"GET": Decision(set())} | decisions).items():
            asked = [decision.query, *queries] if method == "GET" else [decision.query]
            paths = [path_of(f"{route}?{query}", ids) for query in asked for ids in (arguments, rivals)]
            for path in dict.fromkeys(paths):
                with leaving_no_trace(client):
                    answer = send(client, method, path, decision)
                    yield (method, path), (answer.status_code, content_of(answer))
    for files in UPLOADS:
        for query in (
            "",
            "dry_run=true",
            "dry_run=true&frame=upright",
            "frame=upright",
            "dry_run=true&order=yx",
        ):
            with leaving_no_trace(client):
                answer = post(client, f"submissions/?{query}", files, method="new")
                yield (str(files), query), (answer.status_code, answer.content)


def leaks(client, arguments, **options):
    answers = answers_to(client, arguments, **options)
    return {request: found for request, (_, content) in answers if (found := set(SECRETS.findall(content)))}


def test_no_answer_holds_an_outline_a_transcription_a_tag_or_a_rivals_upload(
    arguments, participant, researcher
):
    assert leaks(participant, arguments) == {}
    assert leaks(APIClient(), arguments) == {}
    # The same search does find them where they are shown.
    shown = set().union(*leaks(researcher, arguments, queries=[]).values())
    assert shown >= {b"1237", b"Quokka", b"wombat", b"bilby", b"1319"}


def test_while_scores_are_held_no_answer_depends_on_the_truth(arguments, dataset, manager, participant):
    def answers():
        masked = rb'(?<=name="csrfmiddlewaretoken" value=")\w+|(?<="id":)\d+'
        return {
            request: (status, re.sub(masked, b"", content))
            for request, (status, content) in answers_to(participant, arguments, ["protocol=iou"])
            if request[0] not in ("POST", "PATCH", "DELETE")
        }

    manager.patch("/api/v1/datasets/signs/", {"hold_scores": True})
    before = answers()
    add_truth(dataset, {"a.png": [box(1, 1, 9, 9), box(20, 20, 90, 90, ignore=True)], "turned.jpg": []})
    after = answers()
    assert [request for request in before if before[request] != after[request]] == []
