"""Tally sheets on a dataset's leaderboard."""

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from annotator.models import Role
from scoring.models import Report
from tests.judging import API
from tests.people import client_for, make_user
from tests.scoring.study import BOARD, download, read, rows
from tests.sending import post


def send(client, *lines):
    return post(client, "tallies", {"paper.csv": "\n".join(["Method,ATB,TDB,FDB,MDB", *lines])})


def test_reported_counts_stand_last_and_unranked_however_good(finished, researcher):
    assert send(researcher, "sharp,10,10,0,0", "paper,10,8,4,2").status_code == 201

    results = read(researcher, "leaderboard/")["results"]

    assert [(row["method"], row["rank"], row["reported"]) for row in results] == [
        ("sharp", 1, False),
        ("blunt", 2, False),
        ("sharp", None, True),
        ("paper", None, True),
    ]
    assert (results[3]["f"], results[2]["submission"]) == (pytest.approx(8 / 11), None)
    assert "paper" not in rows(researcher, protocol="iou")


def test_impossible_counts_are_refused_with_their_row_and_nothing_is_stored(researcher):
    response = send(researcher, "fine,10,8,4,2", "odd,10,2,4,3")

    assert response.status_code == 400
    assert "row 3" in response.json()["detail"]
    assert not Report.objects.exists()


def test_only_their_owner_or_a_manager_replaces_or_removes_them(dataset, researcher, manager):
    other = client_for(make_user("rita", dataset, Role.RESEARCHER))
    call = f"{API}/tallies/{send(researcher, 'paper,10,8,4,2').json()['reports'][0]['id']}/"

    assert (send(other, "paper,1,1,0,0").status_code, other.delete(call).status_code) == (403, 403)
    assert send(manager, "paper,10,5,0,0").status_code == 201
    assert rows(researcher)["paper"]["recall"] == 0.5
    assert "<td>mona</td>" in researcher.get(f"{BOARD}/reported/").text
    assert (researcher.delete(call).status_code, manager.delete(call).status_code) == (403, 204)
    assert rows(researcher) == {}


def test_a_name_in_other_letter_case_replaces_the_same_method(researcher):
    send(researcher, "East,10,8,4,2")
    send(researcher, "east,10,5,0,0")

    assert {name: row["recall"] for name, row in rows(researcher).items()} == {"East": 0.5}


@pytest.mark.parametrize(("images", "full", "part"), [("xy", (2, 2), (1, 2)), ("ab", (2, 3), (1, 3))])
def test_a_method_that_lacks_images_of_the_sheet_or_the_dataset_says_so(
    study, researcher, images, full, part
):
    lines = [f"full,{name}.png,2,2,0,0" for name in images] + [f"part,{images[0]}.png,2,2,0,0"]
    post(researcher, "tallies", {"t.csv": "\n".join(["method,image,ATB,TDB,FDB,MDB", *lines])})

    found = rows(researcher)

    assert [(found[name]["finished"], found[name]["images"]) for name in ("full", "part")] == [full, part]
    assert not found["part"]["complete"]
    assert f"part (reported, 1 of {part[1]} images)" in download(researcher, "leaderboard.md").decode()


def test_a_table_of_reported_counts_alone_claims_no_number_of_images(researcher):
    send(researcher, "paper,10,8,4,2")

    assert "Text detection as reported (" in download(researcher, "leaderboard.tex").decode()


def test_the_page_takes_a_sheet_shows_refusals_and_removes_counts(researcher):
    def upload(line):
        sheet = SimpleUploadedFile("paper.csv", f"method;ATB;TDB;FDB;MDB\n{line}".encode())
        return researcher.post(f"{BOARD}/reported/", {"file": sheet}, format="multipart", follow=True)

    assert "row 2" in upload("paper;10;-8;4;2").text
    assert "<strong>Reported.</strong>" in upload("paper;10;8;4;2").text
    researcher.post(f"{BOARD}/reported/{Report.objects.get().pk}/delete/")
    assert rows(researcher) == {}
