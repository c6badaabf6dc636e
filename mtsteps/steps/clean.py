from collections.abc import Iterator

from mtsteps.clean.cleaner import Cleaner, Judged, rule_names, verdicts
from mtsteps.clean.settings import CleanSettings
from mtsteps.corpus.pairs import read_pairs, write_pairs
from mtsteps.corpus.removed import removing
from mtsteps.parallel import Share
from mtsteps.progress import log, track
from mtsteps.steps.job import Facts, Job
from mtsteps.steps.scatter import gathered


def blocks(job: Job, share: Share) -> Iterator[Judged]:
    corpus, settings = job.input("corpus"), job.settings(CleanSettings)
    cleaner = Cleaner(read_pairs(corpus), job.languages, settings, job.threads)
    return cleaner.judge(track(read_pairs(corpus), "pairs seen"), share)


def run(job: Job) -> Facts:
    """If too little is left, `exclude` stops the run: this step may be for holding out only."""
    corpus, settings = job.input("corpus"), job.settings(CleanSettings)
    judged = verdicts(gathered(blocks, job), settings)
    with removing(job.folder, corpus, rule_names(settings)) as removals:
        count = write_pairs(job.folder, removals.sift(verdict[:2] for verdict in judged))
    log.info(f"kept {count:,} of {count + sum(removals.counts.values()):,} pairs")
    return {"pairs": count, **removals.facts()}
