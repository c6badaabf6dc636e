"""Where a command's data goes."""

import sys
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from mtsteps.corpus.locations import COMPRESSIONS
from mtsteps.files import replacing


def _opened(path: Path, suffix: str) -> Any:
    if suffix.lower() not in COMPRESSIONS:
        return path.open("wb")
    from xopen import xopen

    return xopen(path, "wb", threads=0, format=suffix[1:].lower())


def emit_bytes(blocks: Iterable[bytes | memoryview], output: Path | None) -> None:
    """A file is replaced only once it is whole, so it may be the command's input too."""
    if output is None or str(output) == "-":
        sys.stdout.buffer.writelines(blocks)
        sys.stdout.buffer.flush()
    elif output.exists() and not output.is_file():  # a pipe, or /dev/null
        with output.open("wb") as device:
            device.writelines(blocks)
    else:
        with replacing(output.resolve()) as temporary, _opened(temporary, output.suffix) as file:
            file.writelines(blocks)


def emit(lines: Iterable[str], output: Path | None) -> None:
    emit_bytes((f"{line}\n".encode() for line in lines), output)
