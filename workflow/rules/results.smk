"""The results folder. A whole run writes it group by group, and any one file is a target too."""

from snakemake.io import ancient

from mtsteps.console.handler import LogHandler
from mtsteps.console.text import escape_controls
from mtsteps.experiment.layout import REPORT, SCORES
from mtsteps.experiment.plan import WORK, digest
from mtsteps.experiment.workflow import CLOCK, COLLECTED, TIDIED

RESULTS = f"{experiment.results_dir}/".removeprefix("./")
EXHIBITS = WORK / "exhibits" / digest(RESULTS)
MAKE_RESULT = command("mtsteps.steps.results") + " {rule} {log:q}"
GROUPS, ALIASES = experiment.plan.groups(), experiment.aliases()
EVERYTHING = [*(f"{COLLECTED}/{group}" for group in GROUPS), f"{RESULTS}{REPORT}", TIDIED]


def result_of(wildcards):
    with plain_errors():
        return experiment.result_at(wildcards.path)


def clock(is_current):
    start()
    return ancient(str(CLOCK)) if is_current else str(CLOCK)


def inputs_of(*results):
    steps = {step: None for result in results for step in experiment.plan.results[result].needs}
    return [*links(steps), clock(all(map(experiment.ledger.is_current, results)))]


def result_inputs(wildcards):
    return inputs_of(result_of(wildcards))


rule corpora:
    """Stop at the training corpora."""
    input: ALIASES["corpora"], TIDIED


rule alignments:
    """Stop at the sentence and word alignments."""
    input: ALIASES["alignments"], TIDIED


rule publish:
    """Copy a step's output from the store."""
    input: result_inputs
    output: f"{RESULTS}{{path}}"
    log: f"{LOGS}/results/{{path}}.log"
    params: result=result_of
    wildcard_constraints: path=r"(corpora|removed|sets|alignments|curves|translations|systems)/.+"
    localrule: True
    message: "Writing {output}"
    shell: MAKE_RESULT + " {params.result:q}"


rule tabulate:
    """Write a table of scores, costs or removed pairs, or the provenance."""
    input: result_inputs
    output: f"{RESULTS}{{path}}"
    log: f"{LOGS}/results/{{path}}.log"
    params: result=result_of
    wildcard_constraints: path=r"(scores|costs|cleaning)\.tsv|provenance\.json"
    localrule: True
    message: "Writing {output}"
    shell: MAKE_RESULT + " {params.result:q}"


rule collect:
    """Write a group of results. They are not its declared outputs, which a failure would delete."""
    input: lambda wildcards: inputs_of(*GROUPS[wildcards.group])
    output: touch(f"{COLLECTED}/{{group}}")
    log: f"{LOGS}/collect/{{group}}.log"
    localrule: True
    message: "Writing the results: {wildcards.group}"
    shell: MAKE_RESULT + " {wildcards.group:q}"


rule report:
    """Write the report, its plots and its tables, with copies for `snakemake --report`."""
    input: lambda wildcards: inputs_of(REPORT)
    output:
        page=f"{RESULTS}{REPORT}",
        tables=[f"{RESULTS}{name}" for name in experiment.plan.results[REPORT].extras],
        exhibits=report(
            directory(EXHIBITS),
            patterns=["{category}/{name}"],
            category="{category}",
            labels={"name": "{name}"},
        ),
    log: f"{LOGS}/results/{REPORT}.log"
    localrule: True
    message: "Writing {output.page}"
    shell: MAKE_RESULT + f" {REPORT} {{output.exhibits:q}}"


rule tidy:
    """Remove the results of earlier configs, even if no step of this one succeeds."""
    input: lambda wildcards: clock(not experiment.ledger.outdated())
    output: touch(TIDIED)
    log: f"{LOGS}/tidy.log"
    localrule: True
    priority: 1
    message: "Removing outdated results"
    shell: MAKE_RESULT


# A folder is a target by way of a rule of its name. As an output it would be deleted whole, with
# anything that the user has put in it. Each rule slows every job, so one for a single system's
# folder is made only on demand.
for alias, targets in ALIASES.items():
    is_wanted = "/" not in alias.rstrip("/") or f"{RESULTS}{alias}" in sys.argv
    if is_wanted and f"{RESULTS}{alias}" not in ("corpora", "alignments"):

        rule:
            name: f"{RESULTS}{alias}"
            input: targets


def print_results(has_run_jobs):
    """Any job that writes a result removes the outdated ones. Without a job, they may be stale."""
    from mtsteps.report.terminal import print_scores

    if not workflow.touch and (has_run_jobs or experiment.ledger.is_current(REPORT)):
        print_scores(experiment.results_dir / SCORES, experiment.results_dir / REPORT)


# The logger plug-in prints the summary after its last line. Without the plug-in, the hooks do.
LOG_HANDLERS = [h for h in workflow.logger_manager.get_log_handlers() if isinstance(h, LogHandler)]
for log_handler in LOG_HANDLERS:
    log_handler.print_results = print_results


onsuccess:
    if not LOG_HANDLERS:
        print_results(has_run_jobs=True)


onerror:
    for cause in [] if LOG_HANDLERS else experiment.failures():
        print(f"\n{escape_controls(cause)}", file=sys.stderr)
