"""A study small enough to score by hand: three images with 2, 1 and 0 texts, and two methods.

`sharp` finds all three texts and one false block. `blunt` cuts one text in two, and has one false block.
"""

import html
import io

from django.core.management import call_command
from django.utils.html import strip_tags

from tests.factories import add_image, add_submission, add_truth, box
from tests.judging import API, judge

BOARD = "/d/signs/leaderboard"
LEFT, RIGHT = box(10, 10, 70, 30, text="OPEN"), box(100, 10, 160, 30, text="SALE")
HALVES = box(10, 10, 38, 30), box(42, 10, 70, 30)
NOISE = box(20, 60, 80, 90)


def scored(shape, score):
    return box(*shape.points[0], *shape.points[2], score=score)


class Study:
    def __init__(self, dataset, owner=None):
        self.dataset = dataset
        self.a, self.b, self.c = (add_image(dataset, f"{name}.png") for name in "abc")
        blocks = {
            "a.png": [scored(LEFT, 0.9), scored(RIGHT, 0.8)],
            "b.png": [scored(LEFT, 0.3), scored(NOISE, 0.5)],
        }
        self.sharp = add_submission(dataset, "sharp", blocks, owner)
        self.blunt = add_submission(dataset, "blunt", {"a.png": HALVES, "c.png": [NOISE]})

    def outline(self):
        add_truth(self.dataset, {"a.png": [LEFT, RIGHT], "b.png": [LEFT], "c.png": []})

    def judge(self, client):
        judge(client, self.a, (LEFT, "TDB"), (RIGHT, "TDB"), *((half, "MDB") for half in HALVES), atb=2)
        judge(client, self.b, (LEFT, "TDB"), (NOISE, "FDB"), atb=1)
        judge(client, self.c, (NOISE, "FDB"), atb=0)


def read(client, call, status=200, **parameters):
    response = client.get(f"{API}/{call}", parameters)
    assert response.status_code == status, response.content
    return response.json()


def rows(client, **parameters):
    return {row["method"]: row for row in read(client, "leaderboard/", **parameters)["results"]}


def words(client, path="", **parameters):
    """The text of a page under the leaderboard."""
    return text_of(client.get(f"{BOARD}/{path}", parameters))


def text_of(response):
    assert response.status_code == 200
    return " ".join(html.unescape(strip_tags(response.text)).split())


def printed(command, *arguments):
    """All that a command writes, to either stream."""
    output = io.StringIO()
    call_command(command, *arguments, stdout=output, stderr=output)
    return output.getvalue()


def download(client, name, **parameters):
    response = client.get(f"{API}/exports/{name}", parameters)
    assert response.status_code == 200
    assert response["Content-Disposition"] == f'attachment; filename="signs-{name}"'
    return response.getvalue()
