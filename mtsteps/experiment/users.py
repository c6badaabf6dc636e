"""Which experiments use a store, and so which of its steps nobody needs."""

import os
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from mtsteps.errors import UserError
from mtsteps.experiment.plan import Plan, digest
from mtsteps.experiment.store import Store
from mtsteps.files import locked, read_json, write_json

USERS = "experiments"
STEP_FOLDER = re.compile(r"([a-z_]+/[0-9a-f]{20})(\.part|\.old)?")


class User(NamedTuple):
    """An experiment, as of its last run."""

    folder: str
    configs: list[str]
    results: str
    steps: list[str]

    def is_missing(self, store: Store) -> bool:
        folder = store.root.resolve() / self.folder
        return not all(os.path.exists(folder / name) for name in (self.results, *self.configs))  # noqa: PTH110


@contextmanager
def listing(store: Store) -> Iterator[None]:
    """While it lasts, no run can start to need a step."""
    with locked(store.root / f"{USERS}.lock"):
        yield


def register(store: Store, plan: Plan, config_files: Sequence[str | Path]) -> None:
    """An experiment is a folder, its config files and its results folder."""
    here, root = Path.cwd().resolve(), store.root.resolve()
    folder = os.path.relpath(here, root) if root.is_relative_to(here) else str(here)  # it may move
    configs = sorted({os.path.relpath(Path(path).resolve(), here) for path in config_files})
    results = os.path.relpath(Path(plan.config["results_dir"]).expanduser().resolve(), here)
    name = digest([folder, configs, results])
    with store.shared(), listing(store):
        write_json(
            store.root / USERS / f"{name}.json",
            User(folder, configs, results, list(plan.steps))._asdict(),
        )


def users_of(store: Store) -> dict[Path, User]:
    if not (files := sorted((store.root / USERS).glob("*.json"))):
        raise UserError(f"No experiment has run on {store.root}. Give the `cache_dir` of one.")
    return {file: User(**read_json(file)) for file in files}


def unneeded(store: Store, users: Sequence[User]) -> list[Path]:
    """Finished or not. Anything else that is in the store's folder is left alone."""
    needed = {step for user in users for step in user.steps}
    found = (STEP_FOLDER.fullmatch(f"{p.parent.name}/{p.name}") for p in store.root.glob("*/*"))
    return sorted(
        store.root / match[0]
        for match in found
        if match and match[1] not in needed and (store.root / f"{match[1]}.lock").exists()
    )


def remove(store: Store, folder: Path) -> bool:
    """Unless a job is still at work on it, or it is not ours to remove."""
    try:
        with locked(folder.with_suffix(".lock"), wait=False):
            store.discard(str(folder.relative_to(store.root)))
    except BlockingIOError, PermissionError:
        return False
    return not folder.exists()
