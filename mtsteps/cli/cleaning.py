"""What `mtsteps clean` prints."""

from collections.abc import Iterator
from pathlib import Path

from mtsteps.clean.cleaner import Verdict, judge, rule_names
from mtsteps.clean.settings import CleanSettings
from mtsteps.clean.shortage import refuse_shortage
from mtsteps.cli.corpus import Corpus, pair_lines
from mtsteps.cli.output import emit
from mtsteps.corpus.faults import FAULTS
from mtsteps.corpus.formats.tmx import header_of, kept_units, read_tmx, tmx_lines
from mtsteps.corpus.pairs import REMOVED_FILE, Pair, read_pairs, write_pairs
from mtsteps.corpus.reading import reader_of
from mtsteps.corpus.removed import removing
from mtsteps.files import read_lines
from mtsteps.progress import log, track


def _verdicts(corpus: Corpus, settings: CleanSettings, threads: int) -> Iterator[Verdict]:
    verdicts = judge(lambda: read_pairs(corpus.folder), corpus.languages, settings, threads)
    return track(verdicts, "pairs seen")


def print_scored(
    corpus: Corpus, settings: CleanSettings, threads: int, output: Path | None
) -> None:
    verdicts = _verdicts(corpus, settings, threads)
    emit((f"{pair.source}\t{pair.target}\t{score:.6f}" for pair, _, score in verdicts), output)


def _is_memory(corpus: Corpus) -> bool:
    return not corpus.is_aligned and all(
        len(part.files) == 1 and reader_of(part.files[0]) is read_tmx for part in corpus.parts
    )


def print_cleaned(
    corpus: Corpus,
    settings: CleanSettings,
    threads: int,
    output: Path | None,
    as_tmx: bool,
    removed: Path | None,
) -> None:
    folder, is_kept = corpus.folder / "clean", bytearray()

    def judged() -> Iterator[tuple[Pair, str | None]]:
        yield from corpus.broken
        for pair, rule, _ in _verdicts(corpus, settings, threads):
            is_kept.append(rule is None)
            yield pair, rule

    with removing(folder, None, [*FAULTS, *rule_names(settings)]) as removals:
        count = write_pairs(folder, removals.sift(judged()))
    log.info(f"Kept {count:,} of {count + sum(removals.counts.values()):,} pairs.")
    for rule, examples in removals.examples.items():
        if examples:
            example = " | ".join(text[:40] for text in examples[0])
            log.info(f"  {rule:<15}{removals.counts[rule]:>9,}  such as: {example}")
    if removed:
        emit(read_lines(folder / REMOVED_FILE), removed)
    refuse_shortage({"pairs": count, **removals.facts()})
    kept = read_pairs(folder)
    if as_tmx and _is_memory(corpus):
        choices = (next(kept) if flag else None for flag in is_kept)
        files = [part.files[0] for part in corpus.parts]
        emit(tmx_lines(kept_units(files, corpus.languages, choices), header_of(files[0])), output)
    else:
        emit(pair_lines(kept, corpus.languages, as_tmx), output)
