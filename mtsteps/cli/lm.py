"""`mtsteps lm`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from mtsteps.cli import options


def lm(
    text: Annotated[
        Path, Argument(exists=True, dir_okay=False, help="Tokenised text, a sentence a line.")
    ],
    order: Annotated[int, Option(min=1, max=9, help="The longest n-gram.")] = 5,
    test: Annotated[
        Path | None, Option(exists=True, dir_okay=False, help="Report the perplexity of this text.")
    ] = None,
    output: options.Output = None,
) -> None:
    """Estimate a Kneser-Ney n-gram model, and write it as ARPA."""
    from mtsteps.cli.modelling import estimate_and_write

    estimate_and_write(text, order, test, output)
