"""`mtsteps clean`."""

from pathlib import Path
from typing import Annotated

from typer import Option

from mtsteps.cli import options
from mtsteps.errors import UserError, suggest
from mtsteps.parallel import available_threads


def clean(
    file: options.File,
    file2: options.SecondFile = None,
    *,
    source: options.Source,
    target: options.Target,
    scores: Annotated[
        bool, Option("--scores", help="Print every pair, with a score from 0 to 1.")
    ] = False,
    removed: Annotated[
        Path | None, Option(dir_okay=False, help="List removed pairs here, with reasons.")
    ] = None,
    skip: Annotated[list[str] | None, Option(help="Switch off a rule, or `repair`.")] = None,
    rule: Annotated[list[str] | None, Option(help="Add your own rule: module:function.")] = None,
    max_words: Annotated[int | None, Option(help="Longest side.")] = None,
    max_ratio: Annotated[float | None, Option(help="Largest mismatch of lengths.")] = None,
    embeddings: Annotated[bool, Option("--embeddings", help="Use a sentence encoder too.")] = False,
    encoder: Annotated[str | None, Option(help="A sentence-transformers model, for LaBSE.")] = None,
    align: options.Align = False,
    columns: options.Columns = None,
    member: options.Member = None,
    encoding: options.Encoding = None,
    sha256: options.Digests = None,
    output_format: options.Format = options.PairFormat.tsv,
    output: options.Output = None,
    threads: options.Threads = None,
) -> None:
    """Print the pairs of a corpus that are worth training on."""
    from mtsteps.clean.settings import CleanSettings, RuleSwitches
    from mtsteps.cli.cleaning import print_cleaned, print_scored
    from mtsteps.cli.corpus import Request, opened

    switches = [*RuleSwitches.model_fields, "repair"]
    skipped = [name.replace("-", "_") for names in skip or () for name in names.split(",")]
    if unknown := set(skipped) - set(switches):
        name = min(unknown)
        raise UserError(f"--skip {name}: there is no such rule. {suggest(name, switches)}")
    if scores and (removed or output_format == "tmx"):
        raise UserError(
            "--scores removes nothing and prints TSV: leave out --removed and --format."
        )
    given = {
        "max_words": max_words,
        "max_ratio": max_ratio,
        "custom": rule,
        "embeddings": encoder or embeddings,
    }
    settings = CleanSettings.checked(
        {name: value for name, value in given.items() if value is not None}
        | dict.fromkeys(skipped, False)
    )
    reading = {"columns": columns, "member": member, "encoding": encoding}
    with opened(Request([file, file2], source, target, reading, align, sha256)) as corpus:
        threads = threads or available_threads()
        if scores:
            print_scored(corpus, settings, threads, output)
        else:
            print_cleaned(corpus, settings, threads, output, output_format == "tmx", removed)
