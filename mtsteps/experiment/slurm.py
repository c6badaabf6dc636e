"""What a Slurm partition can give a job. One that asks for more is refused, or waits for ever."""

import math
import re
import subprocess
from functools import cache
from typing import NamedTuple


class Limits(NamedTuple):
    threads: float = math.inf
    mem_mb: float = math.inf
    minutes: float = math.inf
    has_gpus: bool = False


def _minutes(limit: str) -> float:
    """Of `infinite`, or of [[days-]hours:]minutes:seconds."""
    if not re.fullmatch(r"[\d:-]+", limit):
        return math.inf
    *_, days, hours, minutes, _ = [0, 0, 0, *map(int, re.split("[:-]", limit))]
    return max(1, (days * 24 + hours) * 60 + minutes)


def parse_limits(listing: str, partition: str | None, for_gpus: bool) -> Limits:
    """`listing` has a line for each kind of node in each partition; the default one has a star."""
    rows = [line.split("|") for line in listing.splitlines() if line.count("|") == 4]
    names = (partition or "").split(",")
    rows = [r for r in rows if (r[0].rstrip("*") in names if partition else r[0].endswith("*"))]
    if not rows:
        return Limits()
    with_gpus = [row for row in rows if for_gpus and re.search(r"\bgpu\b", row[4])]
    _, cpus, memory, time, _ = max(with_gpus or rows, key=lambda row: int(row[2].rstrip("+")))
    return Limits(int(cpus.rstrip("+")), int(memory.rstrip("+")), _minutes(time), bool(with_gpus))


@cache
def limits_of(partition: str | None, for_gpus: bool) -> Limits:
    command = ["sinfo", "--noheader", "--exact", "--format", "%P|%c|%m|%l|%G"]
    try:
        listing = subprocess.run(command, capture_output=True, text=True, timeout=60).stdout
    except OSError, subprocess.TimeoutExpired:
        return Limits()
    return parse_limits(listing, partition, for_gpus)
