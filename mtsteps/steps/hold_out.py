from collections.abc import Iterator

from mtsteps.clean.holdout import hold_out
from mtsteps.clean.settings import HoldOutSettings
from mtsteps.clean.shortage import is_short
from mtsteps.corpus.pairs import Pair, read_pairs, turned, write_set
from mtsteps.corpus.removed import read_removed
from mtsteps.progress import track
from mtsteps.steps.job import Facts, Job, facts_of
from mtsteps.steps.known import known_text


def _candidates(job: Job) -> Iterator[Pair]:
    for corpus, own in job.with_languages("corpora"):
        yield from turned(read_pairs(corpus), own, job.languages)
        if is_short(facts_of(corpus)):  # the default rules do not suit it, and may be switched off
            removed = (pair for _, pair in read_removed(corpus) if pair.source and pair.target)
            yield from turned(removed, own, job.languages)


def run(job: Job) -> Facts:
    taken = known_text(job, "taken")
    settings = job.settings(HoldOutSettings)
    held = hold_out(track(_candidates(job), "pairs seen"), taken, settings, job.values["for_dev"])
    write_set(job.folder, held)
    return {"lines": len(held.sources)}
