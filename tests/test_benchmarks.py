import subprocess
import sys

from benchmarks.__main__ import BENCHMARKS


def test_the_benchmarks_options_go_together():
    shown = subprocess.run(
        [sys.executable, "-m", "benchmarks", "-h"], capture_output=True, text=True, check=True
    )
    assert all(name in shown.stdout for name in BENCHMARKS)
