"""`mtsteps run`."""

import os
import sys
from itertools import takewhile
from pathlib import Path

import typer

from mtsteps.cli.bundled import PROFILES, SNAKEFILE
from mtsteps.errors import UserError


def run(context: typer.Context) -> None:
    """Run the experiment. Arguments go to Snakemake, as in `--cores 8 --configfile a.yaml`.

    `--verbose` also prints Snakemake's own log, and `-n` lists the steps that would run.
    """
    defaults = ["--logger=mtsteps"]  # a profile copied by an earlier `init` does not name it
    words: list[str] = []
    for word in context.args:
        words += word.split("=", 1) if word.startswith("--configfile=") else [word]
    after = words[words.index("--configfile") + 1 :] if "--configfile" in words else []
    for path in takewhile(lambda word: not word.startswith("-"), after):
        if not Path(path).is_file():
            raise UserError(f"There is no config {path}. A target goes before --configfile.")
    if not any(Path(name).exists() for name in ("Snakefile", "workflow/Snakefile")):
        defaults += ["--snakefile", str(SNAKEFILE)]
    if not Path("profiles/default").exists():
        defaults += ["--workflow-profile", str(PROFILES / "default")]
    if "profiles/slurm" in context.args and not Path("profiles/slurm").exists():
        context.args[context.args.index("profiles/slurm")] = str(PROFILES / "slurm")
    os.execv(sys.executable, [sys.executable, "-m", "snakemake", *defaults, *context.args])
