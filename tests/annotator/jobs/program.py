"""The `blockmark` command, with a kind of job whose end a test decides."""

import sys
from pathlib import Path

from blockmark import settings
from blockmark.cli import main

settings.JOB_KINDS.append("tests.annotator.jobs.held.HELD")
sys.path.append(str(Path(__file__).parents[3]))

if __name__ == "__main__":
    main()
