"""Sets and corpora in any languages, as a step in its own languages sees them."""

from collections.abc import Iterator

from mtsteps.clean.exclusion import KnownText
from mtsteps.corpus.pairs import Pair, read_pairs, read_set, turned
from mtsteps.progress import track
from mtsteps.steps.job import Job


def known_text(job: Job, name: str) -> KnownText:
    known = KnownText(job.languages)
    for folder, languages in job.with_languages(name):
        known.add_set(read_set(folder), languages)
    return known


def all_pairs(job: Job) -> Iterator[Pair]:
    corpora = job.with_languages("corpora")
    pairs = (pair for path, own in corpora for pair in turned(read_pairs(path), own, job.languages))
    return track(pairs, "pairs seen")
