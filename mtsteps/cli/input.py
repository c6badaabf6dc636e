"""Where a command's lines come from."""

import sys
from collections.abc import Iterator
from pathlib import Path


def is_standard(file: Path | None) -> bool:
    return file is None or str(file) == "-"


def read_input(file: Path | None, encoding: str | None) -> Iterator[str]:
    from mtsteps.corpus.settings import ReadSettings
    from mtsteps.corpus.streams import Input, decode_lines

    settings = ReadSettings.checked({"encoding": encoding})
    if file is None or is_standard(file):
        return decode_lines(sys.stdin.buffer, "standard input", settings.encoding, strict=True)
    return Input(file, str(file), settings).lines(strict=True)
