"""One job of a stage, timed through each interface."""

import json
import os
import sys
import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple
from unittest.mock import patch

from benchmarks.measuring import MTSTEPS, lines_of, measure

Arguments = Sequence[str | Path]

# Runs a command's function several times in one process, and prints the time so far after each.
_CALL = """
import json, sys, time
from mtsteps.cli.app import app
from mtsteps.process import own_process
with own_process():
    for arguments in json.loads(sys.argv[1]):
        app(arguments, standalone_mode=False)
        print(time.process_time())
"""


class Peer(NamedTuple):
    seconds: float
    quality: str = ""


class Row(NamedTuple):
    """Times are CPU seconds, or None where the stage has no such interface."""

    input: str
    workflow: float | None
    command: float | None = None
    call: float | None = None
    start_up: float | None = None
    quality: str = ""
    peers: Mapping[str, Peer] = {}


def ours(folder: Path, arguments: Arguments, warm_up: Arguments) -> tuple[float, float, float]:
    """Seconds for the command, the call and starting. All are given `-o`, and so print nothing."""
    calls = json.dumps([list(map(str, own)) for own in (warm_up, warm_up, arguments)])
    measure([*MTSTEPS, *warm_up], folder)  # compiles what the workflow did not need
    measure([sys.executable, "-c", _CALL, calls], folder, "seconds")
    cold, warm, last = map(float, lines_of(folder / "seconds")[-3:])
    return measure([*MTSTEPS, *arguments], folder).cpu_s, last - warm, cold - (warm - cold)


def seconds(folder: Path, *commands: Arguments, output: str = os.devnull) -> float:
    return sum(measure(command, folder, output).cpu_s for command in commands)


def compiling(folder: Path, *commands: Arguments) -> float:
    """What the first run of these commands takes more than the second."""
    with tempfile.TemporaryDirectory() as empty, patch.dict(os.environ, NUMBA_CACHE_DIR=empty):
        first, second = (seconds(folder, *([*MTSTEPS, *own] for own in commands)) for _ in range(2))
    return first - second
