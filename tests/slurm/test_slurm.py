"""One experiment on real Slurm, through all that a cluster does to jobs."""

import os
import re
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

from tests import toy
from tests.workflow.running import mtsteps, run

pytestmark = pytest.mark.skipif(
    not os.getenv("MTSTEPS_TEST_SLURM"), reason="needs the cluster of tests/slurm/with-slurm"
)

NMT = {"type": "transformer", "steps": 1200, "width": 32, "encoder_layers": 1, "patience": 0}
CONFIG = {
    "source": "de",
    "target": "en",
    "train": "pairs.tsv",
    "dev": {"holdout": 30},
    "test": {},
    "systems": {"smt": {"type": "phrase", "tuning_iterations": 1}, "nmt": NMT},
}
OPTIONS = [
    "--profile",
    "profiles/slurm",
    "--configfile",
    "my.yaml",
    "--set-threads",
    "train_nmt=1",
    "--slurm-status-command",
    "squeue",
    "--slurm-no-account",
    "--slurm-init-seconds-before-status-checks",
    "2",
    "--seconds-between-status-checks",
    "2",
]


def slurm(*command):
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout


def training_jobs():
    """The id, state, time limit and memory of each, oldest first."""
    listing = slurm("squeue", "--noheader", "--states=all", "--sort=i", "--format=%k %i %T %l %m")
    return [line.split()[1:] for line in listing.splitlines() if "train_nmt" in line]


def wait_for(is_met, head):
    deadline = time.monotonic() + 300
    while not is_met():
        assert head.poll() is None and time.monotonic() < deadline, Path("head.log").read_text()
        time.sleep(0.1)


def training_log():
    return "".join(path.read_text() for path in Path().glob("work/logs/train_nmt/*.log"))


def start():
    with Path("head.log").open("a") as log:
        return subprocess.Popen([sys.executable, "-m", "mtsteps", "run", *OPTIONS], stderr=log)


def trainer_of(job):
    ids = re.findall(r"^(\d+) ", slurm("scontrol", "listpids", job), re.MULTILINE)
    (own,) = (i for i in ids if b"\0mtsteps.steps\0" in Path(f"/proc/{i}/cmdline").read_bytes())
    return int(own)


def test_it_gives_the_local_translations_through_a_cancel_a_time_limit_and_a_lost_head(here):
    for folder in (here, here / "local"):
        folder.mkdir(exist_ok=True)
        toy.write_tsv(folder / "pairs.tsv", toy.pairs(600))
    run(here / "local", CONFIG, "results/translations")
    run(here, CONFIG, "--dry-run")
    config, head = Path("my.yaml").read_text(), start()

    wait_for(lambda: "dev loss" in training_log(), head)
    Path("my.yaml").write_text(config.replace("steps: 1200", "steps: 1"))  # jobs keep to the plan
    slurm("scancel", training_jobs()[0][0])

    wait_for(lambda: "going on" in training_log(), head)
    os.kill(trainer_of(job := training_jobs()[1][0]), signal.SIGSTOP)  # it cannot finish early
    slurm("scontrol", "update", f"JobId={job}", "EndTime=now+2")
    wait_for(lambda: "saved step" in training_log(), head)
    saved = re.search(r"saved step ([\d,]+)", training_log())[1]

    wait_for(lambda: f"from the checkpoint at step {saved}" in training_log(), head)
    head.kill()
    head.wait()
    Path("my.yaml").write_text(config)
    assert start().wait(400) == 0, Path("head.log").read_text()

    jobs = training_jobs()
    assert [state for _, state, *_ in jobs[:3]] == ["CANCELLED", "TIMEOUT", "COMPLETED"]
    first, third = jobs[0], jobs[2]
    assert (first[2:], third[2:]) == (["11:00", "6100M"], ["44:00", "7000M"])  # the node's memory
    for name in ("smt", "nmt"):
        path = f"results/translations/{name}/dev.txt"
        assert Path(path).read_text() == (here / "local" / path).read_text()
    (ours,), (theirs,) = (
        f.glob("work/store/train_nmt/*/model/*.safetensors") for f in (here, here / "local")
    )
    assert ours.read_bytes() == theirs.read_bytes()
    assert "rule_read" not in slurm("squeue", "--states=all", "--format=%k")
    assert "Nothing to be done" in mtsteps(here, "run", *OPTIONS).stderr
