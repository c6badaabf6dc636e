"""Running the product as users do."""

import re
import subprocess
import sys
from pathlib import Path

import pandas as pd
import yaml

from mtsteps.experiment.editions import Editions
from mtsteps.experiment.store import Store
from mtsteps.steps.__main__ import compute

RESULT_RULES = {"all", "publish", "tabulate", "collect", "report", "tidy", "corpora"}


def mtsteps(folder, *arguments, check=True, text_in=None):
    command = [sys.executable, "-m", "mtsteps", *map(str, arguments)]
    done = subprocess.run(command, cwd=folder, capture_output=True, input=text_in)
    done.stdout, done.stderr = done.stdout.decode(), done.stderr.decode()
    assert (done.returncode == 0) == check, done.stderr
    assert "Traceback" not in done.stderr, done.stderr
    return done


def run(folder, config, *arguments, check=True):
    Path(folder, "my.yaml").write_text(yaml.safe_dump(config, sort_keys=False))
    options = ["--set-threads", "train_nmt=1"]  # another test has the other core
    done = mtsteps(
        folder, "run", *arguments, *options, "--cores", 2, "--configfile", "my.yaml", check=check
    )
    done.snakemake_log = read_snakemake_log(folder)
    return done


def read_snakemake_log(directory):
    """Return the log of the last run, if there is one."""
    logs = sorted(Path(directory).glob(".snakemake/log/*.log"))
    return logs[-1].read_text("utf-8") if logs else ""


def compute_here(plan):
    """Each step in turn, without the start-up of a job for each."""
    store = Store(plan.config["cache_dir"])
    for step in plan.steps.values():
        for own in [*map(plan.steps.get, step.parts), step] if "of" not in step.settings else []:
            with store.lock(own.id):
                if not store.has(own.id):
                    compute(own, store, Editions(plan.steps, store), 1)
            yield own


def rules_run(done):
    return set(re.findall(r"Finished jobid: \d+ \(Rule: (\w+)\)", done.snakemake_log))


def steps_run(done):
    return rules_run(done) - RESULT_RULES


def table(folder, name):
    return pd.read_csv(Path(folder, "results", name), sep="\t")
