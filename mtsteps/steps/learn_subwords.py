from collections.abc import Iterator

from mtsteps.corpus.pairs import read_pairs
from mtsteps.experiment.names import MODEL
from mtsteps.steps.job import Facts, Job
from mtsteps.text.names import Names, learn_names, merged
from mtsteps.text.protect import mask_pair
from mtsteps.text.settings import SubwordSettings
from mtsteps.text.subwords import Subwords, learn_subwords


def run(job: Job) -> Facts:
    def sentences() -> Iterator[str]:
        for pair in read_pairs(*job.inputs["corpora"]):
            yield from mask_pair(pair.source, pair.target)

    language = job.languages.source
    names, characters = learn_names(read_pairs(*job.inputs["corpora"]), language), set[str]()
    if job.inputs["parent"]:
        parent = job.input("parent") / MODEL
        subwords, names = (
            Subwords.load(parent),
            merged([names.seen, Names.load(parent).seen], language),
        )
        characters = {character for sentence in sentences() for character in sentence}
    else:
        subwords = learn_subwords(sentences, job.settings(SubwordSettings))
    subwords = subwords.extended(characters, job.values["tags"])
    subwords.save(job.folder / MODEL)
    names.save(job.folder / MODEL)
    return {"vocabulary_size": len(subwords)}
