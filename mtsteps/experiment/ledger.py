"""The record of which files in the results folder a run put there, and for which key."""

import contextlib
import json
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from mtsteps.experiment.editions import Editions
from mtsteps.experiment.plan import Plan
from mtsteps.experiment.store import Store
from mtsteps.files import discard_temporaries, locked, read_json, write_lines


class Ledger:
    def __init__(self, plan: Plan) -> None:
        self.folder = Path(plan.config["results_dir"]).expanduser()
        self._plan, self._store = plan, Store(plan.config["cache_dir"])
        self.editions = Editions(plan.steps, self._store)
        self._path = self.folder / ".mtsteps" / "ledger.json"
        self._entries: dict[str, Any] = self._read()

    def _read(self) -> dict[str, Any]:
        return read_json(self._path) if self._path.exists() else {}

    def _save(self) -> None:
        write_lines(self._path, [json.dumps(self._entries)])

    def key_of(self, result: str) -> str | None:
        return self._entries.get(result, {}).get("key")

    def wanted_key(self, result: str) -> str:
        planned = self._plan.results[result]
        return planned.key + self.editions.of(planned.needs)

    def is_wanted(self, result: str) -> bool:
        """Whether it was written as the plan wants it. Files may have been deleted since."""
        return result in self._plan.results and self.key_of(result) == self.wanted_key(result)

    def get_partial_key(self, result: str) -> str:
        """Return the key of a result that a running step is still extending."""
        return f"{self.wanted_key(result)}-partial"

    def is_partial(self, result: str) -> bool:
        return result in self._plan.results and self.key_of(result) == self.get_partial_key(result)

    def get_file_names(self, result: str) -> list[str]:
        return self._entries.get(result, {}).get("files", [])

    def is_current(self, result: str) -> bool:
        return self.is_wanted(result) and all(
            (self.folder / name).exists() for name in self._entries[result]["files"]
        )

    def files(self, results: Iterable[str] | None = None) -> set[Path]:
        """Of those results, or of all."""
        folder, results = self.folder.resolve(), self._entries if results is None else results
        return {folder / name for result in results for name in self._entries[result]["files"]}

    def outdated(self) -> list[str]:
        """The results that are there, but that the plan does not want as they are."""
        return [r for r in self._entries if not (self.is_wanted(r) or self.is_partial(r))]

    @contextlib.contextmanager
    def editing(self) -> Iterator[None]:
        with locked(self._path.with_suffix(".lock")):
            self._entries, self.editions = self._read(), Editions(self._plan.steps, self._store)
            discard_temporaries(self._path)
            yield

    def remove(self, result: str) -> None:
        for name in self.get_file_names(result):
            if Path(name).is_absolute() or ".." in Path(name).parts:
                continue
            (self.folder / name).unlink(missing_ok=True)
            if self.key_of(result) is None:  # its job was killed
                discard_temporaries(self.folder / name)
            with contextlib.suppress(OSError):  # a folder that holds anything else stays
                for parent in Path(name).parents[:-1]:
                    if not self._awaits(parent):
                        (self.folder / parent).rmdir()
        if self._entries.pop(result, None):
            self._save()

    def _awaits(self, folder: Path) -> bool:
        return any(result.startswith(f"{folder}/") for result in self._plan.results)

    @contextlib.contextmanager
    def adding(
        self, result: str, key: str, files: Iterable[str], keep_files: bool = False
    ) -> Iterator[None]:
        """The files are claimed before they are written, and count as current only after."""
        if not keep_files:
            self.remove(result)
        self._entries[result] = {"key": None, "files": list(files)}
        self._save()
        yield
        self._entries[result]["key"] = key
        self._save()
