"""Which computation of a step the store holds.

A forced step keeps its key, but may come out differently. So it gets a new edition, and whatever
was made from an earlier one, by any experiment, counts as unfinished. Most steps have none.
"""

import contextlib
import uuid
from collections.abc import Iterable, Mapping
from functools import cache
from pathlib import Path

from mtsteps.experiment.plan import Step, StepId, digest
from mtsteps.experiment.store import Store
from mtsteps.files import read_json, write_json

EDITION = "edition.json"


class Editions:
    """As they are when first asked for."""

    def __init__(self, steps: Mapping[StepId, Step], store: Store) -> None:
        self._steps, self._store = steps, store
        self._state = cache(self._look_up)

    def _look_up(self, step: StepId) -> tuple[bool, str]:
        """Whether it is finished, and the edition that it has, or would have if made now."""
        basis, recorded = self.of(self._steps[step].needs), {"edition": "", "basis": ""}
        with contextlib.suppress(FileNotFoundError):
            recorded = read_json(self._store.folder(step) / EDITION)
        is_finished = self._store.has(step) and recorded["basis"] == basis
        return is_finished, recorded["edition"] if is_finished else basis

    def is_finished(self, step: StepId) -> bool:
        return self._state(step)[0]

    def of(self, steps: Iterable[StepId]) -> str:
        editions = sorted({self._state(step)[1] for step in steps} - {""})
        return digest(editions) if editions else ""

    def record(self, step: Step, folder: Path, is_forced: bool) -> None:
        basis = self.of(step.needs)
        if edition := uuid.uuid4().hex if is_forced else basis:
            write_json(folder / EDITION, {"edition": edition, "basis": basis})
