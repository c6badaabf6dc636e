"""Plans the experiment, and gives the rules their inputs, outputs and commands."""

import os
import sys
from contextlib import contextmanager
from functools import cache

from mtsteps.errors import UserError
from mtsteps.experiment.jobs import LINKS, LOGS, Jobs, command, links
from mtsteps.experiment.run import ALL, FORCED, RUN_FILE, Run


@contextmanager
def plain_errors():
    try:
        yield
    except (UserError, OSError) as error:
        sys.exit(f"\n{error}")


with plain_errors():
    if workflow.is_main_process:
        from mtsteps.experiment.workflow import Experiment

        experiment = Experiment(config, workflow.configfiles)
        jobs = Jobs(experiment.run)
        os.environ |= {RUN_FILE: "", FORCED: ""}
    else:  # a cluster job reads the Snakefile again, but keeps to the plan
        jobs = Jobs(Run.of_this_job())
        os.environ.setdefault(FORCED, "")

RUN_STEP = command("mtsteps.steps") + " {rule} {output:q} {threads} {log:q}"


envvars:
    RUN_FILE,
    FORCED,


wildcard_constraints:
    key="[0-9a-f]+",


@cache
def start():
    """Only input functions can tell whether jobs will run, and `onstart` is lost in a module."""
    if workflow.executor_plugin and not (workflow.dryrun or workflow.touch):
        asked = workflow.dag_settings
        forced = [*asked.forcerun, *(asked.targets if asked.forcetargets else ())]
        with plain_errors():
            experiment.start([ALL] if asked.forceall else map(str, forced))


def planned(rule, wildcards):
    return jobs.steps[f"{rule}/{wildcards.key}"]


def step_inputs(rule):
    if not workflow.is_main_process:
        return []
    return lambda wildcards: start() or jobs.inputs(planned(rule, wildcards))


def step_link(rule):
    return f"{LINKS}/{rule}/{{key}}"


def step_log(rule):
    return f"{LOGS}/{rule}/{{key}}.log"


def step_label(rule):
    def label(wildcards, input):  # by taking `input`, it is no parameter that Snakemake watches
        step = planned(rule, wildcards)
        return f"{step.label} ({experiment.reason(step)})" if workflow.dryrun else step.label

    return label
