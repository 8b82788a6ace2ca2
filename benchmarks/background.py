"""Jobs that run beside a trial, and a check that they came through it."""

import time

from benchmarks.crowd import Crowd
from benchmarks.study import Study

DETECTORS = ["skeleton", "laplacian"]
_PATIENCE = 600


class Detectors:
    """The classic detectors, at work on a dataset of their own."""

    def __init__(self, crowd: Crowd, images: int = 1000) -> None:
        self.study = Study(crowd.site, crowd.manager, "background", images)
        self.study.add_images(pictures=10)
        self.jobs = self._start()

    def audit(self) -> dict[str, int]:
        """Call it as the trial ends. In a sound site, every figure is 0."""
        ended_early = not self._unended(self.jobs)
        failed = self._failures(self.jobs)
        stored = self._submissions()
        # Blocks that are the same as the stored ones make no new submission.
        failed += self._failures(self._start())
        return {
            "jobs that ended before the trial did": int(ended_early),
            "jobs failed": failed,
            "detections unlike an undisturbed run's": len(self._submissions() - stored),
        }

    def _start(self) -> list[int]:
        started = self.study.call("POST", "detectors/", json={"detectors": DETECTORS}).json()["jobs"]
        return [job["id"] for job in started]

    def _states(self, ids: list[int]) -> list[str]:
        return [self.study.call("GET", f"jobs/{pk}/").json()["state"] for pk in ids]

    def _unended(self, ids: list[int]) -> bool:
        return bool({"waiting", "running"} & set(self._states(ids)))

    def _failures(self, ids: list[int]) -> int:
        deadline = time.monotonic() + _PATIENCE
        while self._unended(ids) and time.monotonic() < deadline:
            time.sleep(0.5)
        return sum(state != "done" for state in self._states(ids))

    def _submissions(self) -> set[int]:
        return {each["id"] for each in self.study.call("GET", "submissions/").json()["results"]}
