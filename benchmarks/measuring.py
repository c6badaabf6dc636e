"""What the benchmarks share: finding peers, and timing commands."""

import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

from xopen import xopen

MTSTEPS = [sys.executable, "-m", "mtsteps"]

# A child's peak memory starts from its parent's, so the parent is a small process of its own.
_MEASURE = """
import resource, subprocess, sys, time
start = time.monotonic()
subprocess.run(sys.argv[2:], check=True)
usage = resource.getrusage(resource.RUSAGE_CHILDREN)
figures = time.monotonic() - start, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024
print(*figures, file=open(sys.argv[1], "w"))
"""


class Cost(NamedTuple):
    wall_s: float
    cpu_s: float
    peak_mb: float

    def __str__(self) -> str:
        return f"{self.wall_s:.1f} s, {self.cpu_s:.1f} CPU s, {self.peak_mb:,.0f} MB"


def lines_of(path: Path) -> list[str]:
    with xopen(path, "rt", encoding="utf-8", newline="\n", threads=0) as file:
        return [line.rstrip("\n") for line in file]


def find_peer(name: str) -> str | None:
    variable = name.upper().replace("-", "_")
    if not (found := os.getenv(variable) or shutil.which(name)):
        print(f"{name} is missing: put it on PATH, or set ${variable}")
    return found


def measure(command: Sequence[str | Path], folder: str | Path, output: str = os.devnull) -> Cost:
    """Run a command in a folder, with numerical libraries held to one thread."""
    with tempfile.NamedTemporaryFile("r") as figures, Path(folder, output).open("w") as file:
        done = subprocess.run(
            [sys.executable, "-c", _MEASURE, figures.name, *command],
            cwd=folder,
            env=os.environ | {"OMP_NUM_THREADS": "1"},
            stdout=file,
            stderr=subprocess.PIPE,
            text=True,
        )
        if done.returncode:
            sys.exit(done.stderr[-2000:])
        return Cost(*map(float, figures.read().split()))


def run_parts(*parts: Callable[[Path, Path], None], within: str = "") -> None:
    """Those that the command line names. Each is given the data's folder, and an empty one."""
    by_name = {part.__name__: part for part in parts}
    for name in sys.argv[2:] or by_name:
        with tempfile.TemporaryDirectory() as temporary:
            by_name[name](Path(sys.argv[1], within).resolve(), Path(temporary))
