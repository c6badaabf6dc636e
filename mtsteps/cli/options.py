"""The arguments and options that several commands have."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

from typer import Argument, Option


class PairFormat(StrEnum):
    tsv = "tsv"
    tmx = "tmx"


File = Annotated[
    str, Argument(help="A bilingual file, or the source side: a path, quoted glob or URL.")
]
System = Annotated[Path, Argument(help="A trained system, as results/systems/smt.")]
Text = Annotated[
    Path | None,
    Argument(exists=True, dir_okay=False, allow_dash=True, help="Standard input by default."),
]
SecondFile = Annotated[str | None, Argument(help="The target side.")]
Source = Annotated[str, Option("--source", "-s", help="The source language, such as de.")]
Target = Annotated[str, Option("--target", "-t", help="The target language, such as en.")]
Align = Annotated[bool, Option("--align", help="Split into sentences, and align those.")]
Columns = Annotated[str | None, Option(help="A table's columns, as 3,4 or German,English.")]
Member = Annotated[str | None, Option(help="Which files of a zip; may have *.")]
Encoding = Annotated[str | None, Option(help="Overrides what is declared or detected.")]
Digests = Annotated[list[str] | None, Option("--sha256", help="Of each file; a URL needs it.")]
Format = Annotated[PairFormat, Option("--format", help="Of the output.")]
Output = Annotated[
    Path | None,
    Option("--output", "-o", dir_okay=False, help="Write here, not to standard output."),
]
Threads = Annotated[int | None, Option(min=1, help="All the cores by default.")]
