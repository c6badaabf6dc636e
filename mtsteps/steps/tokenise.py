from collections.abc import Iterator

from mtsteps.arrays import save_arrays
from mtsteps.corpus.bitext import Bitext
from mtsteps.corpus.pairs import Pair, read_pairs
from mtsteps.experiment.names import MODEL
from mtsteps.progress import track
from mtsteps.steps.job import Facts, Job, facts_of
from mtsteps.text.settings import WordSettings
from mtsteps.text.wording import learn_wording


def run(job: Job) -> Facts:
    def read() -> Iterator[Pair]:
        return track(read_pairs(*job.inputs["corpora"]), "pairs read")

    wording, source, target = learn_wording(read, job.languages, job.settings(WordSettings))
    wording.save(job.folder / MODEL)
    save_arrays(job.folder, Bitext(source, target))
    sizes = [facts_of(corpus)["pairs"] for corpus in job.inputs["corpora"]]
    return {
        "sizes": sizes,
        "source_tokens": len(source.values),
        "target_tokens": len(target.values),
    }
