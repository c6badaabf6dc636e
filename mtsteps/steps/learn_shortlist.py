import numpy as np

from mtsteps.arrays import load_arrays, ragged, save_arrays
from mtsteps.corpus.bitext import Bitext
from mtsteps.experiment.names import MODEL
from mtsteps.hardware import use_hardware
from mtsteps.nmt.search import longest_for, search
from mtsteps.nmt.settings import SearchSettings
from mtsteps.nmt.shortlist_training import learn_shortlist
from mtsteps.nmt.storing import load_network
from mtsteps.steps.job import Facts, Job
from mtsteps.steps.neural_inputs import encoded_dev
from mtsteps.text.subwords import Subwords

DEV_SENTENCES = 500


def run(job: Job) -> Facts:
    subwords, dev = Subwords.load(job.input("subwords") / MODEL), encoded_dev(job)
    network = load_network(job.input("network") / MODEL).to(use_hardware(job.threads).device)
    dev = dev.take(np.arange(0, dev.size, dev.size // DEV_SENTENCES + 1))
    greedy = SearchSettings(beam=1)
    found = search([network], dev.source, longest_for(dev.source), greedy) if dev.size else []
    right = (
        set(best.tokens).intersection(dev.target.row(i).tolist()) for i, (best,) in enumerate(found)
    )
    chosen = Bitext(dev.source, ragged(right))
    shortlist = learn_shortlist(load_arrays(job.input("encoded"), Bitext), len(subwords), chosen)
    save_arrays(job.folder / MODEL, shortlist)
    return {"common": len(shortlist.common), "translations": len(shortlist.translations.values)}
