"""Jobs that run beside a trial, and a check that they came through it."""

import time
from typing import Any

from benchmarks.crowd import Crowd
from benchmarks.study import Study

DETECTORS = ["skeleton", "laplacian"]
PICTURES = 10
_PATIENCE = 600
_GAVE_UP = "The worker died each time"


class Detectors:
    """The classic detectors, at work on a dataset of their own. Its images are copies of a few pictures."""

    def __init__(self, crowd: Crowd, images: int) -> None:
        self.study, self.undisturbed = (
            Study(crowd.site, crowd.manager, slug, size)
            for slug, size in [("background", images), ("undisturbed", PICTURES)]
        )
        for study in self.undisturbed, self.study:
            study.add_images(PICTURES)
        _start(self.undisturbed)
        _ended(self.undisturbed)
        _start(self.study)

    def audit(self) -> tuple[dict[str, object], dict[str, int]]:
        """Call it as the trial ends. Returns what happened, and counts that must be 0."""
        running = sum(not job["ended_at"] for job in _jobs(self.study))
        failed = [job for job in _ended(self.study) if job["state"] != "done"]
        # A job takes three deaths in a row, with no progress in between, to be its own doing.
        gave_up = sum(job["problem"].startswith(_GAVE_UP) for job in failed)
        if gave_up:
            _start(self.study)
            _ended(self.study)
        copies, found = self.study.images // PICTURES, _blocks(self.study)
        wrong = sum(found.get(name) != copies * count for name, count in _blocks(self.undisturbed).items())
        seen: dict[str, object] = {"jobs running at the end": running, "jobs started again by hand": gave_up}
        return seen, {"jobs failed": len(failed) - gave_up, "detections unlike an undisturbed run's": wrong}


def _start(study: Study) -> None:
    study.call("POST", "detectors/", json={"detectors": DETECTORS})


def _jobs(study: Study) -> list[dict[str, Any]]:
    return [job for job in study.call("GET", "jobs/").json()["results"] if job["kind"] == "detecting"]


def _ended(study: Study) -> list[dict[str, Any]]:
    deadline = time.monotonic() + _PATIENCE
    while not all(job["ended_at"] for job in _jobs(study)) and time.monotonic() < deadline:
        time.sleep(0.5)
    return _jobs(study)


def _blocks(study: Study) -> dict[str, int]:
    found = {each["method"]: each["blocks"] for each in study.call("GET", "submissions/").json()["results"]}
    return {name: found.get(name, -1) for name in DETECTORS}
