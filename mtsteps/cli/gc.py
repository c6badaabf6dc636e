"""`mtsteps gc`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from mtsteps.cli.output import emit
from mtsteps.progress import log


def gc(
    cache_dir: Annotated[
        Path | None, Argument(help="By default, that of the last run in this folder.")
    ] = None,
    delete: Annotated[bool, Option("--delete", help="Remove them.")] = False,
    forget_missing: Annotated[
        bool,
        Option("--forget-missing", help="Disregard experiments whose results or config is gone."),
    ] = False,
) -> None:
    """List the stored steps that no experiment needed in its last run."""
    from mtsteps.experiment.run import Run
    from mtsteps.experiment.store import Store
    from mtsteps.experiment.users import listing, remove, unneeded, users_of

    last = None if cache_dir else Run.last()
    store = Store(last.plan.config["cache_dir"] if last else str(cache_dir or "work/store"))
    users_of(store)  # before the lock makes a file in what may be no store
    with store.shared(), listing(store):
        users, total, count = users_of(store), 0.0, 0
        missing = [file for file, user in users.items() if user.is_missing(store)]
        for file in missing:
            place = Path(store.root, users[file].folder, users[file].results).resolve()
            if not forget_missing:
                log.info(f"{place} or its config is gone; only --forget-missing frees its steps")
                continue
            del users[file]
            if delete:
                file.unlink()
        for folder in unneeded(store, list(users.values())):
            size = sum(file.stat().st_size for file in folder.rglob("*")) / 1e6
            if not delete or remove(store, folder):
                emit([f"{folder}\t{size:.1f} MB"], None)
                total, count = total + size, count + 1
    done = "removed" if delete else "needed by no experiment; --delete removes them"
    log.info(f"{count:,} steps, of {total:,.1f} MB, are {done}")
