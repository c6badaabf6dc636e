"""Text that is safe to print. Names and messages may quote a user's files."""

import re

# C0 and C1 controls except tab and line feed, and the bidirectional overrides and isolates.
_CONTROL_CHARACTER = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def escape_controls(text: str) -> str:
    """Replace each character that a terminal would interpret with its Python escape."""
    return _CONTROL_CHARACTER.sub(lambda match: ascii(match[0])[1:-1], text)


def to_single_line(text: str) -> str:
    return " ".join(escape_controls(text).split())
