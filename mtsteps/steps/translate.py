from collections.abc import Iterator
from itertools import chain

from mtsteps.corpus.pairs import read_set
from mtsteps.experiment.names import ATTENTION_FILE, TRANSLATION_FILE
from mtsteps.files import write_json, write_lines
from mtsteps.parallel import Share
from mtsteps.progress import track
from mtsteps.steps.job import Facts, Job
from mtsteps.steps.opening import system_of
from mtsteps.steps.scatter import gathered
from mtsteps.systems.stored import SoftAlignment, Translator
from mtsteps.text.characters import count_words

LINES_AT_ONCE = 3000
WORDS_MAPPED = 10  # the report maps the attention in the first line of about this length


def _attention(system: Translator, sources: list[str]) -> list[SoftAlignment]:
    line = min(sources, key=lambda source: abs(count_words(source) - WORDS_MAPPED))
    return system.attention([line])[0][:1] if system.attends else []


def blocks(job: Job, share: Share) -> Iterator[tuple[list[str], list[SoftAlignment]]]:
    system, sources = system_of(job), read_set(job.input("set")).sources
    starts = list(share.of(range(0, len(sources), LINES_AT_ONCE)))
    for start in track(starts, "translating the set", len(starts)):
        lines = sources[start : start + LINES_AT_ONCE]
        yield system.translate(lines), [] if start else _attention(system, lines)


def run(job: Job) -> Facts:
    outputs, maps = zip(*gathered(blocks, job), strict=True)
    write_json(job.folder / ATTENTION_FILE, maps[0])
    return {"lines": write_lines(job.folder / TRANSLATION_FILE, chain(*outputs))}
