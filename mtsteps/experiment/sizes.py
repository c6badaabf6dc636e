"""How much text a step works through, in megabytes: measured where it can be, else guessed."""

import contextlib
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from mtsteps.corpus.locations import COMPRESSIONS
from mtsteps.corpus.pairs import DOCUMENTS_FILE, PAIRS_FILE, SOURCE_FILE
from mtsteps.experiment.plan import RawFile, Step, StepId
from mtsteps.experiment.store import Store

PACKED, UNPACKS_TO = {*COMPRESSIONS, ".zip", ".whl", ".xlsx", ".ods", ".docx", ".parquet"}, 4
USUAL_DOWNLOAD, USUAL_SET = 20, 0.3
SET_INPUTS = {"set", "sets", "dev", "taken", "text"}  # what is translated, and not learnt from


def _unpacked(file: RawFile) -> float:
    path = Path(file.path)
    return path.stat().st_size / 1e6 * (UNPACKS_TO if path.suffix.lower() in PACKED else 1)


def _as_its_text(step: Step) -> Step:
    """What a step makes up is about as large as the text that it is given."""
    return (
        replace(step, files=[], inputs={"": step.inputs["text"]}) if "text" in step.inputs else step
    )


class Sizes:
    """Without a store, a size depends only on the user's own files."""

    def __init__(self, steps: Mapping[StepId, Step], store: Store | None) -> None:
        self._steps, self._store = steps, store
        self._texts: dict[StepId, dict[StepId, float]] = {}

    def _measured(self, step: StepId, *names: str) -> float | None:
        for name in names:
            with contextlib.suppress(OSError):
                return (
                    (self._store.folder(step) / name).stat().st_size / 1e6 if self._store else None
                )
        return None

    def _raw(self, step: Step) -> float:
        def size(file: RawFile) -> float:
            is_here = file.digest not in step.needs or (
                self._store and self._store.has(file.digest)
            )
            with contextlib.suppress(OSError):
                return _unpacked(file) if is_here else USUAL_DOWNLOAD
            return 0

        return sum(map(size, step.files))

    def _read_by(self, step: Step) -> dict[StepId, float]:
        """The nearest texts upstream, so that one which is reached twice counts once."""
        texts = {step.id: self._raw(step)} if step.files else {}
        for name, needs in step.inputs.items():
            for need in () if name in SET_INPUTS else needs:
                if need not in self._texts:
                    size = self._measured(need, PAIRS_FILE, DOCUMENTS_FILE)
                    own = _as_its_text(self._steps[need])
                    self._texts[need] = {need: size} if size else self._read_by(own)
                texts |= self._texts[need]
        return texts

    def training(self, step: Step) -> float:
        return sum(self._read_by(step).values())

    def sets(self, step: Step) -> float:
        """Both sides."""
        if "text" in step.inputs:
            return self.training(_as_its_text(step))
        sets = (self._steps[need] for name in SET_INPUTS for need in step.inputs.get(name, ()))
        return sum(
            2 * (self._measured(own.id, SOURCE_FILE) or 0) or self._raw(own) or USUAL_SET
            for own in sets
        )
