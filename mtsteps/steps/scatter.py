"""A step's blocks: worked through at once, or dealt out to parts and gathered in the same order.

Such a step has `blocks(job, share)`, which gives a value for each block of that share.
"""

import json
from collections.abc import Callable, Iterable, Iterator
from itertools import chain, zip_longest
from typing import Any

from mtsteps.files import read_lines, write_lines
from mtsteps.parallel import WHOLE, Share
from mtsteps.steps.job import Facts, Job

BLOCKS_FILE = "blocks.jsonl"

Blocks = Callable[[Job, Share], Iterable[Any]]


def run_part(blocks: Blocks, job: Job) -> Facts:
    values = blocks(job, Share(*job.values["share"]))
    lines = (json.dumps(value, ensure_ascii=False) for value in values)
    return {"blocks": write_lines(job.folder / BLOCKS_FILE, lines)}


def gathered(blocks: Blocks, job: Job) -> Iterator[Any]:
    """Tuples may come back as lists."""
    if not job.parts:
        return iter(blocks(job, WHOLE))
    rounds = zip_longest(*(read_lines(part / BLOCKS_FILE) for part in job.parts))
    return map(json.loads, filter(None, chain.from_iterable(rounds)))
