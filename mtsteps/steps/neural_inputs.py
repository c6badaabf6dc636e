"""What the steps that train a network share."""

from mtsteps.corpus.bitext import Bitext, joined
from mtsteps.corpus.pairs import Pair, read_set
from mtsteps.experiment.names import MODEL
from mtsteps.nmt.encoding import encode_pairs, masked_pairs
from mtsteps.steps.job import Job
from mtsteps.text.names import Names
from mtsteps.text.subwords import Subwords


def encoded_dev(job: Job) -> Bitext:
    """The dev sets, each with the tag of the language that it goes `into`, if any."""
    folder, sets = job.input("subwords") / MODEL, []
    subwords, names = Subwords.load(folder), Names.load(folder)
    for dev, language in zip(job.inputs["dev"], job.values["into"], strict=True):
        pairs = (Pair(source, refs[0]) for source, refs in read_set(dev).lines() if refs)
        tags = subwords.tags(language)
        sets.append(encode_pairs(masked_pairs(pairs, names), subwords, job.threads, tags)[0])
    return joined(sets)
