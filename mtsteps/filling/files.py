"""From a file to its translation, in the way that its suffix calls for."""

import importlib
import os
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from mtsteps.corpus.locations import COMPRESSIONS, content_suffix
from mtsteps.errors import UserError
from mtsteps.files import replacing
from mtsteps.filling.tally import Tally
from mtsteps.systems.stored import Translator, load

Location = str | os.PathLike[str]

# The module of each format, which has a function `fill`. Only the one in use is imported.
MODULES = {
    **dict.fromkeys([".po", ".pot"], "mtsteps.filling.po"),
    **dict.fromkeys(
        [".mqxliff", ".mxliff", ".sdlxliff", ".xlf", ".xliff"], "mtsteps.filling.xliff"
    ),
    **dict.fromkeys([".srt", ".vtt"], "mtsteps.filling.subtitles"),
}


class Filled(NamedTuple):
    data: bytes
    tally: Tally


def module_for(path: Path) -> str | None:
    """The module that fills a file in, unless it is plain text."""
    if (suffix := content_suffix(path.name)) == ".xml" and path.is_file():
        from mtsteps.corpus.formats.markup import root_name
        from mtsteps.corpus.settings import ReadSettings
        from mtsteps.corpus.streams import Input

        with suppress(UserError):
            if root_name(Input(path, path.name, ReadSettings())) == "xliff":
                suffix = ".xlf"
    return MODULES.get(suffix)


def _write(data: bytes, path: Path) -> None:
    from xopen import xopen

    packing = path.suffix[1:].lower() if path.suffix.lower() in COMPRESSIONS else None
    with replacing(path.resolve()) as part, xopen(part, "wb", threads=0, format=packing) as file:
        file.write(data)


def fill(
    system: Translator | Location,
    file: Location,
    output: Location | None = None,
    *,
    memory: Location | Iterable[Location] = (),
    encoding: str | None = None,
) -> Filled:
    """Translate what a PO, XLIFF or subtitle file lacks, or else each line of a text.

    An exact match in the bilingual files of `memory` comes before the system.
    `output` may be the file itself.
    """
    from mtsteps.corpus.settings import ReadSettings
    from mtsteps.corpus.streams import Input
    from mtsteps.filling.filler import Filler
    from mtsteps.filling.memory import read_memory

    translator = load(system) if isinstance(system, str | os.PathLike) else system
    memories = [memory] if isinstance(memory, str | os.PathLike) else memory
    source = Input(Path(file), str(file), ReadSettings.checked({"encoding": encoding}))
    if not source.path.exists():
        raise UserError(f"{file} does not exist.")
    filler = Filler(translator, read_memory(map(Path, memories), translator.languages))
    if module := module_for(source.path):
        data = importlib.import_module(module).fill(source, filler)
    else:
        data = "".join(f"{line}\n" for line in filler.lines(source.lines(strict=True))).encode()
    if output is not None:
        _write(data, Path(output))
    return Filled(data, filler.tally)
