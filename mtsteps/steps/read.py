from collections.abc import Iterator
from itertools import groupby
from pathlib import Path

from mtsteps.corpus.faults import FAULTS
from mtsteps.corpus.monolingual import read_monolingual
from mtsteps.corpus.pairs import write_set
from mtsteps.corpus.parts import Part, parts_of
from mtsteps.corpus.reading import as_set, read_into
from mtsteps.corpus.removed import removing
from mtsteps.corpus.settings import ReadSettings
from mtsteps.errors import UserError
from mtsteps.steps.job import Facts, Job


def parts(job: Job) -> Iterator[Part]:
    for name, files in groupby(job.files, lambda file: file.part):
        named = [(Path(file.path), file.name) for file in files]
        yield from parts_of(name, named, job.settings(ReadSettings), job.languages)


def run(job: Job) -> Facts:
    kind = job.values["kind"]
    if kind == "set":
        test_set = as_set(parts(job), job.languages)
        write_set(job.folder, test_set)
        return {"lines": len(test_set.sources)}
    if kind == "monolingual":
        count, broken = read_monolingual(job.folder, parts(job), job.languages)
    else:
        count, broken = read_into(
            job.folder, parts(job), job.languages, kind != "pairs", kind == "lines"
        )
    if not count:
        wanted = "text" if kind == "monolingual" else "translated text"
        raise UserError(f"There is no {wanted} in {job.files[0].name}.")
    with removing(job.folder, None, FAULTS) as removals:
        for pair, fault in broken:
            removals.add(fault, pair)
    return {"documents" if kind in ("documents", "lines") else "pairs": count, **removals.facts()}
