from mtsteps.clean.shortage import refuse_shortage
from mtsteps.corpus.pairs import read_pairs, write_pairs
from mtsteps.corpus.removed import removing
from mtsteps.progress import track
from mtsteps.steps.job import Facts, Job, facts_of
from mtsteps.steps.known import known_text

RULE = "in_dev_or_test"


def run(job: Job) -> Facts:
    corpus = job.input("corpus")
    refuse_shortage(facts_of(corpus))
    held = known_text(job, "sets")
    judged = (
        (p, RULE if held.touches(p) else None) for p in track(read_pairs(corpus), "pairs seen")
    )
    with removing(job.folder, corpus, [RULE]) as removals:
        facts = {"pairs": write_pairs(job.folder, removals.sift(judged)), **removals.facts()}
    refuse_shortage(facts)
    return facts
