from mtsteps.arrays import load_arrays
from mtsteps.corpus.bitext import Bitext
from mtsteps.experiment.names import MODEL
from mtsteps.smt.rules.labels import induced_syntax
from mtsteps.smt.rules.parsing import parsed_syntax
from mtsteps.smt.settings import LabelSettings
from mtsteps.steps.job import Facts, Job
from mtsteps.text.vocabulary import Vocabularies


def run(job: Job) -> Facts:
    target, settings = load_arrays(job.input("words"), Bitext).target, job.settings(LabelSettings)
    words = Vocabularies.load(job.input("words") / MODEL).target.words
    if settings.parser:
        syntax = parsed_syntax(target, words, settings.parser)
    else:
        syntax = induced_syntax(target, len(words), settings.label_classes)
    syntax.save(job.folder)
    return {"tags": syntax.names}
