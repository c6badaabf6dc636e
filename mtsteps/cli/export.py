"""`mtsteps export`, and `mtsteps tokenise`, which suits text to what was exported."""

from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from mtsteps.cli import options
from mtsteps.cli.input import read_input
from mtsteps.cli.output import emit
from mtsteps.errors import UserError
from mtsteps.files import replacing
from mtsteps.progress import log
from mtsteps.systems.stored import Translator, load

if TYPE_CHECKING:
    from mtsteps.smt.moses import Export


class ExportFormat(StrEnum):
    ctranslate2 = "ctranslate2"
    moses = "moses"


def _bare(folder: Path) -> Translator:
    from mtsteps.systems.glossary import WithGlossary

    if isinstance(system := load(folder), WithGlossary):
        log.warning("The system's glossary is left out: other tools do not apply it.")
        return system.system
    return system


def _for_moses(folder: Path) -> tuple[Export, str]:
    """With its source language."""
    from mtsteps.smt.moses import Export
    from mtsteps.systems.statistical import System

    system = _bare(folder)
    if not isinstance(system, System) or system.model.table.has_gaps:
        raise UserError(f"Only `phrase` and `word` systems go to Moses, and {folder} is neither.")
    return Export(system.model, system.weights, system.search), system.languages.source


def _to_moses(system: Path, folder: Path, temporary: Path) -> None:
    can_be_named = not any(c.isspace() or c in "=#" for c in str(folder))  # in a moses.ini
    _for_moses(system)[0].write(temporary, folder if can_be_named else Path())
    if not can_be_named:
        log.warning(f"Moses cannot name the path {folder}, so run it from within that folder.")
    log.info(f"Moses needs its input as `mtsteps tokenise {system}` gives it.")


def _to_ctranslate2(folder: Path, temporary: Path) -> None:
    from mtsteps.nmt.ctranslate import write_ctranslate2
    from mtsteps.nmt.transformer import Transformer
    from mtsteps.systems.neural import System

    system = _bare(folder)
    network = system.networks[0] if isinstance(system, System) else None
    if (
        not (isinstance(system, System) and isinstance(network, Transformer))
        or system.type != "transformer"
    ):
        raise UserError(f"Only a `transformer` goes to CTranslate2, and {folder} is none.")
    write_ctranslate2(network, system.subwords.pieces, temporary)
    system.subwords.save(temporary)


def export(
    system: options.System,
    output: Annotated[
        Path, Option("--output", "-o", file_okay=False, help="A new or empty folder.")
    ],
    format_: Annotated[ExportFormat, Option("--format", help="The tool to hand it to.")],
) -> None:
    """Write a trained system as another tool's files."""
    folder = output.resolve()
    if folder.exists() and any(folder.iterdir()):
        raise UserError(f"{output} is not empty. Remove it, or name another folder.")
    with replacing(folder) as temporary:
        if format_ == ExportFormat.moses:
            _to_moses(system, folder, temporary)
        else:
            _to_ctranslate2(system, temporary)


def tokenise(
    system: options.System,
    file: options.Text = None,
    undo: Annotated[bool, Option("--undo", help="Turn Moses's output into text.")] = False,
    output: options.Output = None,
) -> None:
    """Prepare text for a system that was exported to Moses."""
    from mtsteps.text.sentences import split_sentences

    exported, language = _for_moses(system)

    def prepare(line: str) -> str:
        return " <wall /> ".join(map(exported.tokenise, split_sentences(line, language)))

    emit(map(exported.detokenise if undo else prepare, read_input(file, None)), output)
