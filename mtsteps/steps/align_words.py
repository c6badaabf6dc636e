from mtsteps.align.words.aligner import train_and_align
from mtsteps.align.words.links import pharaoh_lines
from mtsteps.align.words.listing import HEADER, lexicon_rows
from mtsteps.align.words.settings import WordAlignmentSettings
from mtsteps.arrays import load_arrays, save_arrays
from mtsteps.corpus.bitext import Bitext
from mtsteps.experiment.names import MODEL
from mtsteps.files import write_lines
from mtsteps.steps.job import Facts, Job
from mtsteps.text.protect import show_slots
from mtsteps.text.vocabulary import Vocabularies


def run(job: Job) -> Facts:
    bitext, settings = load_arrays(job.input("words"), Bitext), job.settings(WordAlignmentSettings)
    vocabularies = Vocabularies.load(job.input("words") / MODEL)
    spellings = [list(map(show_slots, vocabulary.words)) for vocabulary in vocabularies]
    aligner, links = train_and_align(bitext, spellings, settings, job.threads)
    save_arrays(job.folder / "links", links)
    for name, side, words in zip(Bitext._fields, bitext, spellings, strict=True):
        rows = (side.row(i).tolist() for i in range(side.size))
        write_lines(job.folder / f"{name}.txt", (" ".join([words[w] for w in row]) for row in rows))
    write_lines(job.folder / "links.txt", pharaoh_lines(links))
    write_lines(job.folder / "lexicon.tsv", [HEADER, *lexicon_rows(aligner.views[-1])])
    return {"links": len(links.values), **aligner.settings.model_dump()}
