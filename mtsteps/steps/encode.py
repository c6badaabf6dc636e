from mtsteps.arrays import save_arrays
from mtsteps.corpus.bitext import joined
from mtsteps.corpus.pairs import read_pairs
from mtsteps.errors import UserError
from mtsteps.experiment.names import MODEL
from mtsteps.nmt.encoding import LONGEST, encode_pairs, masked_pairs
from mtsteps.progress import log, track
from mtsteps.steps.job import Facts, Job
from mtsteps.text.names import Names
from mtsteps.text.subwords import Subwords


def run(job: Job) -> Facts:
    folder, corpora, skipped = job.input("subwords") / MODEL, [], 0
    subwords, names = Subwords.load(folder), Names.load(folder)
    for corpus, *tags in zip(
        job.inputs["corpora"], job.values["into"], job.values["made_up"], strict=True
    ):
        masked = masked_pairs(track(read_pairs(corpus), "pairs encoded"), names, teach=True)
        bitext, unfit = encode_pairs(masked, subwords, job.threads, subwords.tags(*tags))
        corpora.append(bitext)
        skipped += unfit
    reason, sizes = f"a side is empty or over {LONGEST} subwords", [own.size for own in corpora]
    if not any(sizes):
        raise UserError(f"In every pair, {reason}. Long texts need `align: true`.")
    if skipped:
        log.warning(f"{skipped:,} pairs are left out: {reason}")
    save_arrays(job.folder, joined(corpora))
    return {"pairs": sum(sizes), "sizes": sizes, "skipped": skipped}
