"""The store: a folder `<rule>/<key>/` for each finished step."""

import os
import shutil
import stat
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from mtsteps.experiment.names import CHECKPOINT, RECORD
from mtsteps.experiment.plan import StepId
from mtsteps.files import locked, read_json


class Store:
    def __init__(self, root: str) -> None:
        self.root = Path(root).expanduser()

    def folder(self, step: StepId) -> Path:
        return self.root / step

    def has(self, step: StepId) -> bool:
        return (self.root / step / RECORD).is_file()

    def record(self, step: StepId) -> dict[str, Any]:
        return read_json(self.root / step / RECORD)

    @contextmanager
    def shared(self) -> Iterator[None]:
        """If a group may write to the store, it may to all that is made meanwhile."""
        mask = os.umask(0o077)
        is_shared = self.root.is_dir() and self.root.stat().st_mode & stat.S_IWGRP
        os.umask(mask & ~stat.S_IRWXG if is_shared else mask)
        try:
            yield
        finally:
            os.umask(mask)

    @contextmanager
    def lock(self, step: StepId) -> Iterator[None]:
        with self.shared(), locked(self.root / f"{step}.lock"):
            yield

    @contextmanager
    def making(self, step: StepId) -> Iterator[Path]:
        """A folder that becomes the step's if the block succeeds. The caller holds the lock."""
        finished, part, old = (self.root / f"{step}{end}" for end in ("", ".part", ".old"))
        part.mkdir(exist_ok=True)
        for leftover in part.iterdir():
            if leftover.is_dir():
                shutil.rmtree(leftover)
            elif leftover.name != CHECKPOINT:
                leftover.unlink()
        yield part
        shutil.rmtree(old, ignore_errors=True)
        if finished.exists():
            finished.rename(old)
        part.rename(finished)
        (finished / CHECKPOINT).unlink(missing_ok=True)
        shutil.rmtree(old, ignore_errors=True)

    def discard(self, name: str) -> None:
        """A step, or its unfinished folder. It stops being finished before anything is lost."""
        (self.root / name / RECORD).unlink(missing_ok=True)
        shutil.rmtree(self.root / name, ignore_errors=True)
