"""A job that goes on until a file appears. Each process that takes it up signs a file beside that."""

import os
import time
from pathlib import Path

from annotator.jobs.kinds import Kind, Progress


def hold(job):
    folder = Path(job.arguments["folder"])
    with (folder / "processes").open("a") as file:
        print(os.getpid(), file=file)
    if (folder / "fatal").exists():
        os._exit(9)
    while not (folder / "release").exists():
        time.sleep(0.05)
        yield Progress(0, 1)
    yield Progress(1, 1)


HELD = Kind("held", "Holding", hold)
