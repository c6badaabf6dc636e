"""Another program as a system: it reads lines, and writes a translation of each."""

import io
import subprocess
from collections.abc import Sequence

from mtsteps.corpus.streams import decode_lines
from mtsteps.corpus.translations import in_step
from mtsteps.errors import UserError

LAST_WORDS = 1000  # characters of its messages that an error quotes


def translate_with(command: str, lines: Sequence[str]) -> list[str]:
    """The command is the user's own shell line. The text only ever goes to its standard input."""
    text = "".join(f"{line}\n" for line in lines).encode()
    done = subprocess.run(
        ["bash", "-o", "pipefail", "-c", command], input=text, capture_output=True
    )
    if done.returncode:
        messages = done.stderr.decode(errors="replace").strip()[-LAST_WORDS:]
        raise UserError(f"Its `command` ended with status {done.returncode}. {messages}")
    name = "The output of its `command`"
    outputs = list(decode_lines(io.BytesIO(done.stdout), name, None, strict=True))
    return in_step(outputs, name, lines, "the set")
