"""What `mtsteps score` does."""

import sys
from pathlib import Path
from typing import NamedTuple

from mtsteps.cli.input import read_input
from mtsteps.cli.output import emit
from mtsteps.corpus.translations import in_step
from mtsteps.errors import UserError
from mtsteps.languages import NOT_A_CODE, standard_code
from mtsteps.metrics.scoring import edit_rates, measure
from mtsteps.parallel import available_threads
from mtsteps.report.scores import Scored, compare, with_estimates
from mtsteps.report.tables import tsv


class Files(NamedTuple):
    outputs: list[Path]
    references: list[Path]
    post_edits: list[Path]
    encoding: str | None


def _named(path: Path) -> str:
    """Never as a spreadsheet's formula."""
    name = "standard input" if str(path) == "-" else str(path)
    return f"./{name}" if name[0] in "=+-@\t\r " else name


def _read(files: Files) -> list[list[list[str]]]:
    """The outputs, the references and the post-edits, all of one length."""
    if not (against := files.references or files.post_edits):
        raise UserError("Give the references, as -r FILE, or post-edits, as -p FILE.")
    if len(files.post_edits) > len(files.outputs):
        raise UserError("There are more files of post-edits than of translations.")
    paths = dict.fromkeys([*against, *files.post_edits, *files.outputs])
    texts = {path: list(read_input(path, files.encoding)) for path in paths}
    longest = max(
        texts, key=lambda path: max((i for i, t in enumerate(texts[path]) if t.strip()), default=0)
    )
    for path, lines in texts.items():
        texts[path] = in_step(lines, _named(path), texts[longest], _named(longest))
    return [[texts[path] for path in paths] for paths in (files.outputs, against, files.post_edits)]


def print_comparison(
    files: Files, target: str, tokeniser: str | None, threads: int | None, output: Path | None
) -> None:
    if not (language := standard_code(target)):
        raise UserError(NOT_A_CODE.format(target))
    outputs, references, edits = _read(files)
    threads = threads or available_threads()
    statistics, signatures = measure(outputs, references, language, tokeniser, threads)
    rows, test = [], ",".join(map(_named, files.references or files.post_edits))
    for i, (path, lines) in enumerate(zip(files.outputs, outputs, strict=True)):
        own = edits[i] if i < len(edits) else None
        rates = edit_rates(lines, own, edits, language) if edits else {}
        rows.append(Scored(_named(path), test, statistics[i], {**signatures, **rates}, {}))
    text = tsv(compare(with_estimates(rows), rows[0].system))
    if output is None and sys.stdout.isatty():
        from mtsteps.report.terminal import print_details

        print_details(text)
    else:
        emit(text.split("\n")[:-1], output)
