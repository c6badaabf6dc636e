"""The error that a user can put right."""

import difflib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

NEEDS_EMBEDDINGS = '`embeddings` needs the extra of that name: pip install ".[embeddings]"'


class UserError(Exception):
    """A mistake in a config, a file or a command. Its message is shown without a traceback."""


class GpuMemoryError(UserError):
    """The smallest unit of work does not fit. It may affect only one of several processes."""


def suggest(name: str, choices: Iterable[str], or_list: bool = True) -> str:
    """A sentence that gives the valid spelling nearest to `name`, or else all of them."""
    spellings = {choice.lower(): choice for choice in choices}
    if nearest := difflib.get_close_matches(name.lower(), spellings, n=1):
        return f"Did you mean `{spellings[nearest[0]]}`?"
    return f"Choose from: {', '.join(sorted(spellings.values()))}." if or_list else ""


@contextmanager
def located(place: str) -> Iterator[None]:
    """Say where any mistake found within the block was made."""
    try:
        yield
    except UserError as error:
        raise UserError(f"{place}: {error}") from None
