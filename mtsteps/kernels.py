"""The decorators of every Numba kernel."""

import os
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, cast

import numba
import numpy as np
from numba.core.caching import FunctionCache
from numba.core.runtime import rtsys

from mtsteps.source_code import code_digest, skim

# Casts within kernels. An unsigned index is not checked for being negative, which saves time.
i64 = cast(Callable[[Any], int], np.int64)
u64 = cast(Callable[[Any], int], np.uint64)
u32 = cast(Callable[[Any], int], np.uint32)
f32 = cast(Callable[[Any], float], np.float32)


@cache
def get_cache_directory() -> Path:
    if directory := os.environ.get("NUMBA_CACHE_DIR"):
        return Path(directory)
    from platformdirs import user_cache_dir  # the GPU benchmark runs without this library

    return Path(user_cache_dir("mtsteps"))


@cache
def cache_name(module: str) -> str:
    """A name that changes with the module's code, and with all of ours that it imports."""
    return code_digest([module], skim)


class _Cache(FunctionCache):  # type: ignore[misc]
    """Numba's own loads its compiler, and SciPy, before it looks: half of a command's start."""

    def load_overload(self, signature: object, context: object) -> object:
        rtsys.initialize(context)  # the symbols that compiled code may link to
        return self._load_overload(signature, context)


def kernel[F: Callable[..., object]](function: F) -> F:
    """Compile a function of numbers and arrays, once per machine.

    A kernel cannot allocate or return arrays: its caller passes them in. That frees it from
    counting references, which would cost more than the work of a small kernel.

    Numba's cache misses a change to a callee in another file, and by default sits in the
    install, which may be read-only. So it goes in the user's cache, under a digest of the code.
    """
    usual = numba.config.CACHE_DIR
    numba.config.CACHE_DIR = str(get_cache_directory() / cache_name(function.__module__))
    try:
        compile_ = numba.njit(nogil=True, error_model="numpy", no_cfunc_wrapper=True, _nrt=False)
        compiled = compile_(function)
        compiled._cache = _Cache(function)
        return cast(F, compiled)
    finally:
        numba.config.CACHE_DIR = usual


def inlined[F: Callable[..., object]](function: F) -> F:
    """A part of kernels, which Python cannot call: quicker to compile, and free to call."""
    compile_ = numba.njit(
        error_model="numpy",
        forceinline=True,
        no_cpython_wrapper=True,
        no_cfunc_wrapper=True,
        _nrt=False,
    )
    return cast(F, compile_(function))
