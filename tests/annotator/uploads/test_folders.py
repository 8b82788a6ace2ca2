"""A file's name may hold its folders, as a browser sends them."""

import pytest
from urllib3 import encode_multipart_formdata

from annotator.models import Submission
from tests.files import QUAD
from tests.sending import API


def submit(client, *paths, content=QUAD):
    """Django's test client would drop the folders."""
    fields = [("method", "east"), *(("file", (path, content)) for path in paths)]
    body, content_type = encode_multipart_formdata(fields)
    return client.post(f"{API}submissions/", body, content_type=content_type)


def test_a_problem_names_the_file_with_its_folders(manager, images):
    assert (
        "run 7/夜/a.txt, line 2" in submit(manager, "run 7/夜/a.txt", content=f"{QUAD}\n1,x").json()["detail"]
    )


@pytest.mark.parametrize(
    ("sent", "named"),
    [
        ("./out//x.txt", "out/x.txt"),
        ("out\\x.txt", "out/x.txt"),
        ("/home/ada/.cache/x.txt", "x.txt"),
        ("C:\\Users\\ada\\x.txt", "x.txt"),
        ("../out/x.txt", "x.txt"),
    ],
)
def test_only_a_path_within_the_upload_keeps_its_folders(manager, images, sent, named):
    assert submit(manager, "a.txt", sent).json()["unmatched"] == [named]


def test_a_folder_is_never_part_of_a_stored_files_name(manager, images):
    submit(manager, "out/a.txt")
    assert Submission.objects.get().original.name.count("/") == 1


def test_a_name_in_place_of_a_file_is_refused(manager, images):
    form = {"method": "east", "file": "results.zip"}
    assert "file=@PATH" in manager.post(f"{API}submissions/", form, format="multipart").json()["detail"]
