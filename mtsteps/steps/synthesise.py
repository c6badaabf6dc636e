from collections.abc import Iterator
from functools import partial
from itertools import chain, islice

from mtsteps.corpus.pairs import Pair, read_pairs, write_pairs
from mtsteps.corpus.removed import removing
from mtsteps.parallel import Share
from mtsteps.progress import track
from mtsteps.steps.job import Facts, Job
from mtsteps.steps.opening import system_of
from mtsteps.steps.scatter import gathered
from mtsteps.systems.external import translate_with
from mtsteps.text.characters import squash

PAIRS_AT_ONCE = 3000
RULE = "empty_translation"


def blocks(job: Job, share: Share) -> Iterator[list[list[str]]]:
    """Pairs whose side `written` is a translation of their side `read`."""
    command, pairs = job.values["system"].get("command"), read_pairs(job.input("text"))
    translate = partial(translate_with, command) if command else system_of(job).translate
    for block in share.of(iter(lambda: list(map(list, islice(pairs, PAIRS_AT_ONCE))), [])):
        outputs = translate([pair[job.values["read"]] for pair in block])
        for pair, output in zip(block, outputs, strict=True):
            pair[job.values["written"]] = squash(output)
        yield block


def run(job: Job) -> Facts:
    pairs = track(map(Pair._make, chain.from_iterable(gathered(blocks, job))), "pairs made")
    judged = ((pair, None if pair.source and pair.target else RULE) for pair in pairs)
    with removing(job.folder, None, [RULE]) as removals:
        return {"pairs": write_pairs(job.folder, removals.sift(judged)), **removals.facts()}
