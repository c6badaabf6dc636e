"""`mtsteps translate`."""

import sys
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Annotated

from typer import Option

from mtsteps.cli import options
from mtsteps.cli.input import is_standard, read_input
from mtsteps.cli.output import emit, emit_bytes
from mtsteps.cli.tables import NBestTable, TraceTable, attention_lines, score_lines
from mtsteps.errors import UserError
from mtsteps.filling.files import fill, module_for
from mtsteps.progress import log
from mtsteps.systems.stored import load

LINES_AT_ONCE = 5000

Rows = Callable[[list[str]], Iterable[str]]


def _print(
    file: Path | None, output: Path | None, size: int, rows_of: Rows, lines: Iterator[str]
) -> None:
    """In blocks of so many lines; at a terminal, each line as it is typed."""
    if is_standard(file) and output is None and sys.stdin.isatty():
        for line in lines:
            emit(rows_of([line]), None)
    else:
        blocks = iter(lambda: list(islice(lines, size)), [])
        emit((row for block in blocks for row in rows_of(block)), output)


def translate(
    system: options.System,
    file: options.Text = None,
    glossary: Annotated[
        Path | None,
        Option(exists=True, dir_okay=False, help="A bilingual file of terms that must appear."),
    ] = None,
    memory: Annotated[
        list[Path] | None,
        Option(
            exists=True, dir_okay=False, help="A bilingual file, whose exact matches come first."
        ),
    ] = None,
    source: Annotated[
        str | None, Option("--source", "-s", help="Of a multilingual system.")
    ] = None,
    target: Annotated[
        str | None, Option("--target", "-t", help="Of a multilingual system.")
    ] = None,
    beam: Annotated[int | None, Option(min=1, help="The system's own by default.")] = None,
    n_best: Annotated[
        int | None,
        Option(min=1, max=1000, help="Print a table of so many translations, with features."),
    ] = None,
    trace: Annotated[
        bool, Option("--trace", help="Print a table of which rule made which words.")
    ] = False,
    attention: Annotated[
        bool, Option("--attention", help="Print each line's soft word alignment, as JSON.")
    ] = False,
    score: Annotated[
        Path | None,
        Option(
            exists=True, dir_okay=False, help="Print the log-probability of these translations."
        ),
    ] = None,
    sample: Annotated[
        float | None, Option(help="Sample each translation, at this temperature, such as 1.")
    ] = None,
    seed: Annotated[int | None, Option(help="Of the samples.")] = None,
    encoding: Annotated[str | None, Option(help="Of the input, if not Unicode.")] = None,
    output: options.Output = None,
    threads: options.Threads = None,
) -> None:
    """Translate text, a line for each line, or fill in a PO, XLIFF, SRT or WebVTT file."""
    to_fill = file if file and module_for(file) else None
    if sum(map(bool, (n_best, trace, attention, score))) > 1:
        raise UserError("Choose one of --n-best, --trace, --attention and --score.")
    if (to_fill or memory) and (n_best or trace or attention or score):
        raise UserError(
            "--n-best, --trace, --attention and --score are for plain text, without --memory."
        )
    search = {"beam": beam, "temperature": sample, "sampling_seed": seed}
    given = {name: value for name, value in search.items() if value is not None}
    translator = load(
        system, source=source, target=target, glossary=glossary, threads=threads, **given
    )
    if to_fill:
        filled = fill(translator, to_fill, memory=memory or (), encoding=encoding)
        emit_bytes([filled.data], output)
        log.info(filled.tally)
        return
    lines = read_input(file, encoding)
    if score:
        emit(score_lines(translator, lines, read_input(score, encoding), score.name), output)
        return
    if memory:
        from mtsteps.filling.filler import Filler
        from mtsteps.filling.memory import read_memory

        filler = Filler(translator, read_memory(memory, translator.languages))
        _print(file, output, LINES_AT_ONCE, filler.lines, lines)
        log.info(filler.tally)
        return
    rows_of: Rows = partial(attention_lines, translator) if attention else translator.translate
    if n_best or trace:
        rows_of = NBestTable(translator, n_best).rows if n_best else TraceTable(translator).rows
    _print(file, output, max(LINES_AT_ONCE // (n_best or 1), 100), rows_of, lines)
