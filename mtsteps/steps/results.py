"""Makes results: `python -m mtsteps.steps.results RULE LOG [RESULT_OR_GROUP [EXHIBITS]]`.

Every such job also removes the results of earlier configs, and lists in the scores table the
systems that are done so far, so that a system that fails does not cost the others' scores.
"""

import shutil
import sys
from contextlib import nullcontext
from pathlib import Path

from mtsteps.experiment.layout import CURVES, SCORES
from mtsteps.experiment.ledger import Ledger
from mtsteps.experiment.plan import Plan, Result, digest
from mtsteps.experiment.run import Run, is_forced
from mtsteps.experiment.store import Store
from mtsteps.files import discard_temporaries, read_lines, replacing, write_lines
from mtsteps.process import own_process
from mtsteps.steps.curves import write_curve_result
from mtsteps.steps.reporting import reporting


def _publish(path: str, result: Result, store: Store, ledger: Ledger, is_mended: bool) -> None:
    """Copies, never links, so that editing a result cannot change the store.

    To mend a result is to add just its missing files: another job may be reading the rest.
    """
    copies: dict[str, Path] = {}
    for name, stored in result.copies.items():
        origin = store.root / stored.removesuffix("*")
        files = origin.rglob("*") if origin.is_dir() else store.root.glob(stored)
        copies |= {name + str(f).removeprefix(str(origin)): f for f in files if f.is_file()}
    names = [
        n for n in (*copies, *result.texts) if not (is_mended and (ledger.folder / n).exists())
    ]
    with nullcontext() if is_mended else ledger.adding(path, ledger.wanted_key(path), names):
        for name in names:
            discard_temporaries(ledger.folder / name)
            if name in result.texts:
                write_lines(ledger.folder / name, [result.texts[name]])
                continue
            with replacing(ledger.folder / name) as copy:
                shutil.copyfile(copies[name], copy)


def _summarise(path: str, key: str, plan: Plan, store: Store, ledger: Ledger) -> dict[str, str]:
    from mtsteps.steps.summaries import summarise  # pandas is slow to import, and copies need none

    texts = summarise(path, plan, store)
    with ledger.adding(path, key, texts):
        for name, text in texts.items():
            write_lines(ledger.folder / name, [text.rstrip("\n")])
    return texts


def _exhibit(texts: dict[str, str], folder: Path) -> None:
    """Copies for `snakemake --report`, in a folder for each category."""
    for name, text in texts.items():
        category = {".html": "Report", ".svg": "Plots"}.get(Path(name).suffix, "Tables")
        write_lines(folder / category / Path(name).name, [text])


def _tidy(plan: Plan, store: Store, ledger: Ledger) -> None:
    needed = plan.results[SCORES].needs if SCORES in plan.results else []
    scored = list(filter(ledger.editions.is_finished, needed))
    so_far = digest([ledger.wanted_key(SCORES), scored]) if scored else None
    for path in ledger.outdated():
        if path != SCORES or not scored:
            ledger.remove(path)
    if so_far and ledger.key_of(SCORES) not in (so_far, ledger.wanted_key(SCORES)):
        _summarise(SCORES, so_far, plan, store, ledger)


def main(rule: str, log_file: str, wanted: str = "", exhibits: str = "") -> None:
    plan = Run.of_this_job().plan
    store, ledger = Store(plan.config["cache_dir"]), Ledger(plan)
    with reporting(wanted or "tidy", log_file), ledger.editing():
        group = plan.groups().get(wanted, [])
        stale = [path for path in group if is_forced(rule) or not ledger.is_current(path)]
        for path in [wanted] if wanted in plan.results else stale:
            if path.startswith(f"{CURVES}/"):
                lines = list(read_lines(store.root / plan.results[path].copies[path]))
                write_curve_result(ledger, path, lines, ledger.wanted_key(path))
                continue
            if plan.results[path].copies:
                is_mended = ledger.is_wanted(path) and not is_forced(rule)
                _publish(path, plan.results[path], store, ledger, is_mended)
                continue
            texts = _summarise(path, ledger.wanted_key(path), plan, store, ledger)
            if exhibits:
                _exhibit(texts, Path(exhibits))
        _tidy(plan, store, ledger)


if __name__ == "__main__":
    with own_process():
        main(*sys.argv[1:])
