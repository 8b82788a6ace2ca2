"""What a release stored must open in every later one.

`releases/` holds a backup of one small simulated study from each release that changed what is stored.
Restoring one fills that release's tables and migrates them. Never make these files again; add new ones.
"""

from pathlib import Path

import pytest

from benchmarks.server import Server, token_client

BACKUPS = sorted(Path(__file__).with_name("releases").glob("*.zip"))


@pytest.mark.parametrize("backup", BACKUPS, ids=lambda path: path.stem)
def test_a_study_from_an_earlier_release_keeps_its_images_verdicts_and_scores(backup, tmp_path):
    site = Server(tmp_path)
    site.run("restore", backup)
    with site:
        client, api = token_client(site.run("token", "simulated-manager")), f"{site.api}datasets/kept/"
        images = client.get(f"{api}images/").json()["results"]
        assert [client.get(site.url + image["url"]).content[:4] for image in images] == [b"\x89PNG"] * 2

        # A shape that was judged then must get the same id now, or its verdict would be asked for again.
        judged = {"b.png": [{"points": [[10, 10], [60, 10], [60, 30], [10, 30]]}]}
        client.post(f"{api}submissions/", json={"method": "again", "images": judged})
        rows = client.get(f"{api}leaderboard/").json()["results"]
    counts = {row["method"]: [row["counts"][name] for name in ("atb", "tdb", "fdb", "mdb")] for row in rows}
    assert counts == {"simulated": [4, 2, 1, 1], "again": [4, 1, 0, 1]}
