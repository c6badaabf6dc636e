"""Settings for a process that is ours alone: a command's or a job's, but not a caller's."""

import gc
import os
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def own_process() -> Iterator[None]:
    """Enter it before NumPy and torch are imported: they read the environment once."""
    # Our pools and torch have the threads. NumPy would start as many again.
    os.environ["OPENBLAS_NUM_THREADS"] = "1"
    # torch's threads spin for milliseconds as they wait for each other. On a busy machine they take
    # the core from the one they wait for, and training is several times slower than on one thread.
    os.environ.setdefault("GOMP_SPINCOUNT", "1000")
    gc.set_threshold(100_000)  # large imports and corpora make many objects, and few cycles
    try:
        yield
    finally:
        gc.freeze()  # or Python would look through them all once more as it exits
