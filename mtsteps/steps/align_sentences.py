import shutil
from collections.abc import Iterator
from itertools import chain, islice
from typing import Any

from mtsteps.align.sentences.documents import Aligned, Bead, align_batches
from mtsteps.align.sentences.settings import SentenceAlignmentSettings
from mtsteps.align.sentences.tally import Tally
from mtsteps.corpus.pairs import REMOVED_FILE, Pair, read_documents, read_pairs, write_pairs
from mtsteps.errors import UserError
from mtsteps.experiment.names import BEADS_FILE
from mtsteps.files import writing
from mtsteps.parallel import Share
from mtsteps.progress import track
from mtsteps.steps.job import Facts, Job
from mtsteps.steps.scatter import gathered

KNOWN_PAIRS = 30_000  # of each other corpus: as many as a lexicon is learnt from


def blocks(job: Job, share: Share) -> Iterator[list[Any]]:
    known = [
        pair for other in job.inputs["known"] for pair in islice(read_pairs(other), KNOWN_PAIRS)
    ]
    known += read_pairs(*job.inputs["dictionary"])
    documents = track(read_documents(job.input("documents")), "documents seen")
    settings = job.settings(SentenceAlignmentSettings)
    for batch in align_batches(documents, job.languages, settings, known, job.threads, share):
        yield [
            (name, [(s.start, s.stop, t.start, t.stop, sure) for s, t, sure in beads], pairs)
            for name, beads, pairs in batch
        ]


def _documents(job: Job) -> Iterator[Aligned]:
    for name, rows, pairs in chain.from_iterable(gathered(blocks, job)):
        beads = [Bead(range(a, b), range(c, d), sure) for a, b, c, d, sure in rows]
        yield Aligned(name, beads, [(Pair(*pair), sure) for pair, sure in pairs])


def run(job: Job) -> Facts:
    folder, tally = job.input("documents"), Tally()
    with writing(job.folder / BEADS_FILE) as beads:

        def pairs() -> Iterator[Pair]:
            for aligned in tally.count(_documents(job)):
                beads.writelines(
                    f"{aligned.name}\t{b}\t{b.confidence:.3f}\n" for b in aligned.beads
                )
                yield from (pair for pair, _ in aligned.pairs)

        facts = {"pairs": write_pairs(job.folder, pairs()), **tally.report()}
    shutil.copyfile(folder / REMOVED_FILE, job.folder / REMOVED_FILE)
    if not facts["pairs"]:
        raise UserError(
            "No sentences could be paired. Are the documents translations of each other?"
        )
    return facts
