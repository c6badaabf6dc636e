from collections.abc import Iterator
from pathlib import Path

import numpy as np

from mtsteps.arrays import load_arrays, offsets_of
from mtsteps.corpus.bitext import Bitext
from mtsteps.corpus.pairs import read_pairs
from mtsteps.corpus.settings import ReadSettings
from mtsteps.corpus.streams import Input
from mtsteps.experiment.names import MODEL
from mtsteps.lm.settings import LanguageModelSettings
from mtsteps.progress import track
from mtsteps.smt import modelling
from mtsteps.smt.language_models import Member, combine
from mtsteps.steps.job import Facts, Job, facts_of
from mtsteps.text.vocabulary import Vocabularies


def _members(job: Job) -> Iterator[Member]:
    corpus, settings = (
        load_arrays(job.input("words"), Bitext).target,
        job.settings(LanguageModelSettings),
    )
    known = Vocabularies.load(job.input("words") / MODEL).target
    yield modelling.word_model(corpus, known, settings.lm_order)
    starts = offsets_of(np.array(facts_of(job.input("words"))["sizes"]))
    for number, weight in enumerate(job.values["weights"], 1):
        if weight > 1 and len(rows := np.arange(*starts[number - 1 : number + 1])):
            yield modelling.corpus_model(number, corpus.take(rows), known, settings.lm_order)
    for number, folder in enumerate(job.inputs["monolingual"], 1):
        sentences = track((pair.target for pair in read_pairs(folder)), "sentences read")
        yield modelling.monolingual_model(number, sentences, known, settings.lm_order)
    for number, file in enumerate(job.files, 1):
        given = Input(Path(file.path), file.name, ReadSettings())
        yield modelling.given_model(number, given, corpus, known)
    if settings.word_classes:
        yield modelling.class_model(corpus, known, settings.word_classes)


def run(job: Job) -> Facts:
    models = combine(_members(job))
    models.save(job.folder / MODEL)
    return {"models": list(models.weights)}
