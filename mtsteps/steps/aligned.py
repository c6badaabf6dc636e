"""The input of the steps that learn from a word-aligned corpus."""

from mtsteps.arrays import Ragged, load_arrays
from mtsteps.corpus.bitext import Aligned, Bitext, pair_weights
from mtsteps.experiment.names import MODEL
from mtsteps.steps.job import Job, facts_of
from mtsteps.text.vocabulary import Vocabularies


def aligned_corpus(job: Job) -> Aligned:
    return Aligned(
        load_arrays(job.input("words"), Bitext),
        load_arrays(job.input("links") / "links", Ragged),
        [vocabulary.words for vocabulary in Vocabularies.load(job.input("words") / MODEL)],
        pair_weights(job.values.get("weights", ()), facts_of(job.input("words"))["sizes"]),
    )
