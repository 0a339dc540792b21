"""How soon the ``olk`` command answers.

Each command runs as a new process, nine times, and the median is taken by the clock, so the
machine must be idle. ``olk info`` describes each kind of model, fitted with its defaults on the
breast cancer data.
"""

import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from benchmarks.common import target, write_table
from olkcore.cli.recipes import RECIPES

OLK = Path(sys.executable).with_name("olk")
GOAL = 0.5  # seconds


def seconds(*arguments: str) -> float:
    start = time.perf_counter()
    subprocess.run([OLK, *arguments], check=True, capture_output=True)
    return time.perf_counter() - start


def median_seconds(*arguments: str) -> float:
    return statistics.median(seconds(*arguments) for _ in range(9))


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        for kind in RECIPES:
            seconds("fit", "breast_cancer", "--model", kind, "-o", f"{folder}/{kind}.olk")
        times = {
            "`olk --help`": median_seconds("--help"),
            "`olk fit --help`": median_seconds("fit", "--help"),
            "`olk info`, the slowest of six models": max(
                median_seconds("info", f"{folder}/{kind}.olk") for kind in RECIPES
            ),
        }
    rows = [target(work, f"≤ {GOAL} s", f"{t:.2f} s", t <= GOAL) for work, t in times.items()]
    write_table("command_speed_targets", rows)


if __name__ == "__main__":
    main()
