"""`mtsteps score`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from mtsteps.cli import options


def score(
    outputs: Annotated[
        list[Path],
        Argument(
            exists=True,
            dir_okay=False,
            allow_dash=True,
            help="A file of translations for each system; the first is the baseline.",
        ),
    ],
    target: options.Target,
    references: Annotated[
        list[Path] | None,
        Option("--reference", "-r", exists=True, dir_okay=False, help="Give it once for each."),
    ] = None,
    post_edits: Annotated[
        list[Path] | None,
        Option(
            "--post-edits",
            "-p",
            exists=True,
            dir_okay=False,
            help="Corrections of the first system, then of the second..., for HTER and mTER.",
        ),
    ] = None,
    tokenize: Annotated[
        str | None, Option(help="sacreBLEU's tokeniser; by default the one for the language.")
    ] = None,
    encoding: Annotated[str | None, Option(help="Of the files, if not Unicode.")] = None,
    output: options.Output = None,
    threads: options.Threads = None,
) -> None:
    """Score translations by BLEU, chrF and TER, with intervals and significance."""
    from mtsteps.cli.scoring import Files, print_comparison

    files = Files(outputs, references or [], post_edits or [], encoding)
    print_comparison(files, target, tokenize, threads, output)
