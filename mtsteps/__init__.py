"""From translated documents to trained, compared machine translation systems."""

import importlib
from typing import TYPE_CHECKING

from mtsteps.errors import UserError

if TYPE_CHECKING:
    from mtsteps.filling.files import fill
    from mtsteps.systems.stored import Translator, load

__all__ = ["Translator", "UserError", "fill", "load"]

# Imported on first use, so that `mtsteps.nmt` needs none of their libraries. `lazy import` would
# be a syntax error on Python 3.12, where the GPU benchmark runs.
_MODULES = {
    "Translator": "mtsteps.systems.stored",
    "fill": "mtsteps.filling.files",
    "load": "mtsteps.systems.stored",
}


def __getattr__(name: str) -> object:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(importlib.import_module(_MODULES[name]), name)


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
