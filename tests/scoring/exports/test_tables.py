"""The leaderboard as tables and charts."""

import csv
import io
import json
import shutil
import subprocess
from xml.etree import ElementTree

import pytest

from tests.factories import add_empty_submission, add_submission
from tests.judging import API
from tests.scoring.study import HALVES, LEFT, RIGHT, download, read
from tests.sending import post

NAMES = ["=1+1", "a_b & 5%", "<b>", '[x]|"y",\\z{', "~^#$--`'*", "FCE-β 街道 ą é"]


@pytest.fixture
def hostile(finished):
    for name in NAMES:
        add_submission(finished.dataset, name, {"a.png": [LEFT]})


def table(client, name, **parameters):
    return list(csv.DictReader(io.StringIO(download(client, name, **parameters).decode())))


def test_csv_has_every_figure_in_full_and_leaves_undefined_ones_empty(finished, researcher):
    add_empty_submission(finished.dataset, "blind")

    sharp, _, blind = table(researcher, "leaderboard.csv")

    assert (sharp["rank"], float(sharp["f"]), sharp["tdb"], sharp["complete"]) == ("1", 6 / 7, "3", "true")
    assert sharp["signature"].startswith("protocol:blocks|")
    assert (blind["precision"], blind["recall"]) == ("", "0.0")


def test_json_is_what_the_api_gives(finished, researcher):
    exported = download(researcher, "leaderboard.json", protocol="iou")

    assert json.loads(exported) == read(researcher, "leaderboard/", protocol="iou")


def test_published_tables_have_the_best_ranked_values_in_bold(finished, researcher):
    post(researcher, "tallies", {"paper.csv": "method,ATB,TDB,FDB,MDB\npaper,5,5,0,0"})

    latex = download(researcher, "leaderboard.tex").decode()
    markdown = download(researcher, "leaderboard.md").decode()

    assert r"1 & sharp & \textbf{1.000} & \textbf{0.750} & \textbf{0.857} &" in latex
    assert "| 1 | sharp | **1.000** | **0.750** | **0.857** |" in markdown
    assert "| – | paper (reported) | 1.000 | 1.000 | 1.000 | – | 0.000 | 0 |" in markdown
    assert "| MDR | Surplus |" in markdown


@pytest.mark.parametrize("name", ["leaderboard.csv", "images.csv"])
def test_names_stay_text_in_sheets(hostile, researcher, name):
    assert {row["method"] for row in table(researcher, name)} == {"'=1+1", *NAMES[1:], "sharp", "blunt"}


def test_names_stay_text_in_markdown(hostile, researcher):
    markdown = download(researcher, "leaderboard.md").decode()

    assert all(text in markdown for text in ["| &lt;b&gt;", r"| a\_b &amp; 5%", r'| \[x\]\|"y",\\z{'])
    assert "<" not in markdown


@pytest.mark.parametrize("name", ["bars.svg", "precision-recall.svg"])
def test_names_stay_text_in_charts(hostile, researcher, name):
    chart = ElementTree.fromstring(download(researcher, name))

    assert set(NAMES) <= {element.text for element in chart.iter()}


def test_names_stay_text_in_latex(hostile, researcher):
    latex = download(researcher, "leaderboard.tex").decode()

    assert r"& a\_b \& 5\%" in latex
    assert r"& \textless{}b\textgreater{}" in latex


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="pdflatex is not installed")
def test_the_latex_table_compiles(hostile, researcher, tmp_path):
    (tmp_path / "table.tex").write_bytes(download(researcher, "leaderboard.tex", beta=0.5))
    paper = r"\documentclass{article}\usepackage{booktabs}\begin{document}\input{table}\end{document}"

    run = subprocess.run(
        ["pdflatex", "-halt-on-error", "-interaction=nonstopmode", "-jobname=paper", paper],
        cwd=tmp_path,
        capture_output=True,
    )

    assert run.returncode == 0, run.stdout.decode(errors="replace")


@pytest.mark.parametrize("beta", [1e-300, 1, 1e300])
def test_charts_hold_a_recall_above_one_and_any_beta(finished, researcher, beta):
    add_submission(finished.dataset, "shredder", {"a.png": [LEFT, RIGHT, *HALVES] * 3})

    chart = ElementTree.fromstring(
        download(researcher, "precision-recall.svg", counting="literal", beta=beta)
    )

    across = [
        float(each.get("transform").split("(")[1].split()[0]) for each in chart.iterfind("{*}g[@transform]")
    ]
    assert len(across) == 3
    assert 0 < min(across) < max(across) < float(chart.get("width"))
    assert "nan" not in ElementTree.tostring(chart, "unicode")


@pytest.mark.parametrize("name", ["leaderboard.tex", "leaderboard.md", "bars.svg", "precision-recall.svg"])
def test_an_empty_dataset_can_be_exported(researcher, name):
    assert b"Recall" in download(researcher, name)


def test_a_caller_may_ask_for_the_files_own_media_type(finished, researcher):
    response = researcher.get(f"{API}/submissions/{finished.sharp.pk}/curve.svg", HTTP_ACCEPT="image/svg+xml")

    assert response["Content-Type"] == "image/svg+xml"
    assert b"Best F, 0.857" in response.content
