"""Workers, as real processes."""

import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path

import psutil
import pytest

from benchmarks.server import Server
from benchmarks.services import postgresql
from tests.factories import picture_bytes
from tests.waiting import has_ended, until

PROGRAM = [sys.executable, str(Path(__file__).with_name("program.py"))]
START = """
from annotator.jobs import running
from tests.annotator.jobs.held import HELD
print(running.start(HELD, Dataset.objects.get(), {{"folder": {folder!r}}}).pk)
"""


class Held:
    def __init__(self, site, client, folder):
        (folder / "processes").touch()
        self.client, self.folder = client, folder
        self.url = f"{site.api}datasets/signs/jobs/{site.python(START.format(folder=str(folder)))}/"

    def processes(self):
        return list(map(int, (self.folder / "processes").read_text().split()))

    def ending(self):
        return until(lambda: (job := self.client.get(self.url).json())["ended_at"] and job)


def manager_of(site):
    [client] = site.accounts("mona", admin=True)
    client.post(f"{site.api}datasets/", json={"slug": "signs", "name": "Signs"})
    return client


@pytest.fixture(scope="module")
def served(tmp_path_factory):
    with Server(tmp_path_factory.mktemp("site"), program=PROGRAM) as site:
        yield site, manager_of(site)


def test_a_killed_server_takes_its_processes_along_and_its_job_goes_on_after_a_restart(served, tmp_path):
    site, _ = served
    job = Held(*served, tmp_path)
    [worker] = until(job.processes)
    assert psutil.Process(worker).nice() > psutil.Process(site.process.pid).nice()
    processes = site.processes()
    site.kill()
    until(lambda: all(map(has_ended, processes)))

    site.start()
    until(lambda: len(job.processes()) == 2)
    (job.folder / "release").touch()
    assert job.ending()["state"] == "done"


def test_a_job_that_kills_its_worker_fails_after_three_tries_and_the_worker_is_back(served, tmp_path):
    (tmp_path / "fatal").touch()
    job = Held(*served, tmp_path)
    assert "The worker died each time" in job.ending()["problem"]
    assert len(job.processes()) == 3


def test_a_change_that_a_command_makes_is_counted_though_nobody_reads_it(served, tmp_path):
    site, client = served
    (tmp_path / "a.png").write_bytes(picture_bytes())
    (tmp_path / "a.txt").write_text("10,10,90,30\n")
    site.run("load", "signs", "--images", tmp_path / "a.png")
    site.run("submit", "signs", "east", tmp_path / "a.txt")

    def counting():
        jobs = client.get(f"{site.api}datasets/signs/jobs/").json()["results"]
        return [job for job in jobs if job["kind"] == "counting" and job["state"] == "done"]

    until(counting)
    until(lambda: site.python("print(StoredCounts.objects.exists())") == "True")


@pytest.mark.services
def test_a_worker_on_another_machine_shares_the_jobs_takes_over_and_outlasts_a_crash_of_postgresql(tmp_path):
    with postgresql() as database, ExitStack() as stack:
        site = stack.enter_context(Server(tmp_path, program=PROGRAM, environment=database.environment))
        job = Held(site, manager_of(site), tmp_path)
        until(job.processes)
        other = stack.enter_context(subprocess.Popen([*PROGRAM, "worker"], env=site.environment))
        stack.callback(other.kill)
        site.kill()
        until(lambda: other.pid in job.processes())

        database.crash()
        database.start()
        until(lambda: job.processes().count(other.pid) >= 2)
        (job.folder / "release").touch()
        until(lambda: site.python("print(Job.objects.get().state)") == "done")
        other.terminate()
        assert other.wait(timeout=60) == 0
