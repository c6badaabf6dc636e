"""The workflow at scale and under stress: python -m benchmarks.workflow DATA_DIR [PART]...

The parts are planning, kills, full_disk and scale. full_disk mounts a small tmpfs, and so needs
root. scale needs $EUROPARL, the whole corpus as the stem of its .en and .fr files.
"""

import json
import os
import random
import signal
import subprocess
import time
from pathlib import Path
from typing import Any

import pandas as pd

from benchmarks.measuring import MTSTEPS, lines_of, measure, run_parts
from mtsteps.experiment.jobs import Jobs
from mtsteps.experiment.run import LAST_RUN, Run
from mtsteps.files import write_lines

RUN = [*MTSTEPS, "run", "--configfile", "config.json", "--set-threads", "train_nmt=1"]
KILLS = 30
COSTLY = ("costs.tsv", "provenance.json", "report.html", "-time.")  # these record times


def _small_experiment(data: Path, folder: Path, **systems: Any) -> None:
    folder.mkdir(exist_ok=True)
    for language in ("de", "en"):
        lines = lines_of(data / f"corpora/multi30k/train.{language}.gz")[:1500]
        write_lines(folder / f"train.{language}", lines)
    systems = systems or {
        "smt": {"type": "phrase", "tuning_iterations": 2},
        "nmt": {"type": "transformer", "steps": 120, "width": 64},
    }
    config = {"source": "de", "target": "en", "train": {"source": "train.de", "target": "train.en"}}
    (folder / "config.json").write_text(json.dumps(config | {"systems": systems}))


def _results(folder: Path) -> dict[str, bytes]:
    files = (path for path in (folder / "results").rglob("*") if path.is_file())
    return {
        str(path.relative_to(folder)): b""
        if any(c in path.name for c in COSTLY)
        else path.read_bytes()
        for path in files
        if ".mtsteps" not in path.parts
    }


def _compare(folder: Path, expected: dict[str, bytes]) -> str:
    found = _results(folder)
    different = [name for name in {*found, *expected} if found.get(name) != expected.get(name)]
    return f"{len(different)} of {len(expected)} results differ {' '.join(sorted(different))}"


def planning(data: Path, folder: Path) -> None:
    """Half of the systems are statistical and half neural, each with its own seed."""
    for count in (2, 200):
        vary = {"seed": list(range(count // 2))}
        systems = {kind: {"type": kind, "vary": vary} for kind in ("phrase", "transformer")}
        _small_experiment(data, folder, **systems)
        costs = [measure([*RUN, "--dry-run"], folder) for _ in range(4)]
        print(f"a dry run of {count} systems: {min(costs, key=lambda cost: cost.cpu_s)}")


def kills(data: Path, folder: Path) -> None:
    """Each run goes on from the last, and a folder that gets to the end is compared and left."""
    _small_experiment(data, folder / "whole")
    seconds, rng = measure(RUN, folder / "whole").wall_s, random.Random(1)
    expected, killed = _results(folder / "whole"), 0
    while killed < KILLS:
        _small_experiment(data, place := folder / f"from-{killed}")
        while True:
            head = subprocess.Popen(
                RUN,
                cwd=place,
                stderr=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                start_new_session=True,
            )
            try:
                status = head.wait(rng.uniform(1, seconds / 4) if killed < KILLS else None)
                break
            except subprocess.TimeoutExpired:
                killed += 1
                kill = os.killpg if killed % 3 else os.kill  # the jobs too, or the head alone
                kill(head.pid, signal.SIGKILL)
                head.wait()
        print(f"after {killed} kills: status {status}; {_compare(place, expected)}", flush=True)


def full_disk(data: Path, folder: Path) -> None:
    """The disk fills again and again, a little larger each time."""
    _small_experiment(data, folder / "whole")
    measure(RUN, folder / "whole")
    (disk := folder / "disk").mkdir()
    subprocess.run(["mount", "-t", "tmpfs", "-o", "size=1m", "tmpfs", disk], check=True)
    try:
        _small_experiment(data, disk)
        for megabytes in (1, 2, 4, 8, 16, 24, 32, 1000):
            subprocess.run(["mount", "-o", f"remount,size={megabytes}m", disk], check=True)
            done = subprocess.run(RUN, cwd=disk, capture_output=True, text=True, timeout=600)
            is_told = "No space left" in done.stderr
            print(f"{megabytes} MB: status {done.returncode}{', for lack of space' * is_told}")
        print(_compare(disk, _results(folder / "whole")))
    finally:
        time.sleep(1)
        subprocess.run(["umount", disk], check=True)


def _steps(corpus: Path, stem: str, ending: str, folder: Path) -> pd.DataFrame:
    """Each rule's costliest step, with what it asked for."""
    files = {
        name: {"source": f"{start}.en{end}", "target": f"{start}.fr{end}"}
        for name, start, end in (("train", stem, ending), ("dev", corpus / "dev", ""))
    }
    systems = {"smt": {"type": "phrase"}, "nmt": {"type": "transformer", "steps": 1}}
    config = {"source": "en", "target": "fr", "test": {}, "systems": systems} | files
    folder.mkdir()
    (folder / "config.json").write_text(json.dumps(config))
    measure([*RUN, "--cores", "1", "--until", "encode", "tune", "survey"], folder)
    os.chdir(folder)
    run = Run.load(LAST_RUN)
    jobs, rows = Jobs(run), []
    for step in run.plan.steps.values():
        if (record := Path("work/store", step.id, "step.json")).exists():
            asked, cost = jobs.estimate(step), json.loads(record.read_text())["cost"]
            rows.append(
                {"rule": step.rule, "asked_mb": asked.mem_mb(1), "asked_min": asked.minutes(1)}
                | cost
            )
    return pd.DataFrame(rows).sort_values("cpu_s").groupby("rule").last()


def scale(data: Path, folder: Path) -> None:
    """Every step of `phrase` up to tuning, and those before neural training, on one thread."""
    if not (stem := os.getenv("EUROPARL")):
        print("set $EUROPARL to the whole corpus, without .en and .fr")
        return
    corpus, stem = data / "corpora/europarl-en-fr", str(Path(stem).resolve())
    part = _steps(corpus, str(corpus / "train"), ".xz", folder / "part")
    print(part.to_string(), flush=True)
    whole = _steps(corpus, stem, "", folder / "whole")
    growth = Path(f"{stem}.en").stat().st_size / len(
        "\n".join(lines_of(corpus / "train.en.xz")).encode()
    )
    print(f"the whole is {growth:.2f} times the part")
    print(whole.assign(times_linear=(whole.cpu_s / part.cpu_s / growth).round(2)).to_string())


if __name__ == "__main__":
    run_parts(planning, kills, full_disk, scale)
