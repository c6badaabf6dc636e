"""Users' own rules."""

import importlib
import sys
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np

from mtsteps.arrays import Bools
from mtsteps.corpus.pairs import Pair
from mtsteps.errors import UserError, suggest


def load_rule(name: str) -> Callable[[Sequence[Pair]], Bools]:
    """`module:function`, from the working directory or installed. It returns true to remove."""
    module_name, _, function_name = name.partition(":")
    sys.path.insert(0, str(Path.cwd()))
    try:
        module = importlib.import_module(module_name)
    except Exception as error:
        raise UserError(f"The rule {name} cannot be imported: {error!r}") from error
    finally:
        sys.path.pop(0)
    function = getattr(module, function_name, None)
    if not callable(function):
        hint = suggest(function_name, dir(module), or_list=False)
        raise UserError(f"{module_name} has no function `{function_name}`. {hint}")

    def breaks(pair: Pair) -> bool:
        try:
            return bool(function(pair.source, pair.target))
        except Exception as error:
            raise UserError(
                f"The rule {name} failed on `{pair.source[:200]}`: {error!r}"
            ) from error

    return lambda pairs: np.fromiter(map(breaks, pairs), bool, len(pairs))
