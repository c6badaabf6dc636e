"""What real runs print: to a pipe, to a terminal, and without the logger plug-in."""

import errno
import os
import pty
import re
import signal
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

from mtsteps.cli.bundled import SNAKEFILE
from tests import toy
from tests.workflow.running import run

pytestmark = pytest.mark.slow

CONFIG = {"source": "de", "target": "en", "train": {"a": "a.tsv"}, "systems": {}}
CUSTOM_RULES = """
import os, pathlib, signal, time
from mtsteps.progress import log, publish_curve, track

def warn(*pair):
    print("printed by the rule")
    log.warning("[bold]odd[/x] \\x1b[2J")
    return False

def crash(*pair):
    os.kill(os.getpid(), signal.SIGKILL)

def block(*pair):
    publish_curve([{"round": 0, "dev_bleu": 12.3}])
    for _ in track(range(1000), "blocking", 1000):
        time.sleep(0.1)
"""


@pytest.fixture(autouse=True)
def corpus(here):
    toy.write_tsv("a.tsv", toy.pairs(20))
    Path("rules.py").write_text(CUSTOM_RULES)


def make_config(rule):
    return CONFIG | {"clean": {"custom": [f"rules:{rule}"]}}


def test_warnings_come_last_as_text_and_printed_output_goes_to_the_log(here):
    result = run(here, make_config("warn"), "results/corpora/a.tsv")
    assert result.stderr.endswith("\nWarning: Cleaning train.a: [bold]odd[/x] \\x1b[2J\n")
    assert result.stderr.count("odd") == 1
    assert "printed by the rule" not in result.stdout + result.stderr
    assert "printed by the rule" in next(here.glob("work/logs/clean/*.log")).read_text()
    assert "Building DAG" in result.snakemake_log
    assert "Building DAG" not in result.stderr


def test_killed_step_shows_its_cause_and_log_after_each_retry_fails(here):
    result = run(here, make_config("crash"), "corpora", "--retries", 1, check=False)
    assert result.stderr.count("[failed] Cleaning train.a") == 2
    (summary,) = re.findall(r"Failed: Cleaning train.a\n  (.*)\n  Log: (.*)\n", result.stderr)
    assert "killed by SIGKILL" in summary[0]
    assert Path(summary[1]).is_file()
    assert Path(result.stderr.split()[-1]).read_text() == result.snakemake_log
    assert "CalledProcessError" not in result.stderr


def test_verbose_also_prints_snakemakes_log(here):
    result = run(here, CONFIG, "--until", "read", "--verbose")
    assert "[1/1] Reading train.a" in result.stderr
    assert "Finished jobid" in result.snakemake_log
    assert set(result.snakemake_log.splitlines()) - set(result.stderr.splitlines()) <= {
        line
        for line in result.snakemake_log.splitlines()
        if line.startswith("[")  # timestamps
    }


def test_dry_run_lists_each_step_with_its_reason(here):
    assert run(here, CONFIG, "--until", "clean", "--dry-run").stdout.splitlines() == [
        "Reading train.a (it is new)",
        "Cleaning train.a (it is new)",
        "This was a dry run. Steps to run: 2",
    ]


def test_snakemakes_own_errors_are_shown(here):
    assert "No rule to produce nowhere.txt" in run(here, CONFIG, "nowhere.txt", check=False).stderr


def test_failure_gives_its_cause_last_without_the_plugin(here):
    Path("a.tsv").write_text("")
    Path("my.yaml").write_text(yaml.safe_dump(CONFIG))
    options = ["-s", SNAKEFILE, "--workflow-profile", "none", "--cores", "1", "--until", "read"]
    command = [sys.executable, "-m", "snakemake", *options, "--configfile", "my.yaml"]
    stderr = subprocess.run(command, capture_output=True, text=True).stderr
    assert "[read train.a] failed: " in stderr.partition("Exiting because")[2]


def reset_sigint():
    """A shell starts background commands with SIGINT ignored, and children inherit that."""
    signal.signal(signal.SIGINT, signal.SIG_DFL)


def read_terminal(descriptor, until=None):
    """Read until the pattern `until` appears, or else until the terminal closes."""
    output = b""
    while not (until and re.search(until.encode(), output)):
        try:
            output += os.read(descriptor, 65536)
        except OSError as error:
            assert error.errno == errno.EIO and not until, output.decode()
            break
    return output.decode(errors="replace")


def test_terminal_shows_live_progress_until_interrupted(here):
    Path("my.yaml").write_text(yaml.safe_dump(make_config("block")))
    controller, terminal = pty.openpty()
    process = subprocess.Popen(
        [sys.executable, "-m", "mtsteps", "run", "corpora", "--configfile", "my.yaml"],
        stdout=terminal,
        stderr=terminal,
        env=os.environ | {"TERM": "xterm", "COLUMNS": "100", "LINES": "24"},
        start_new_session=True,
        preexec_fn=reset_sigint,
    )
    os.close(terminal)
    try:
        read_terminal(controller, until=r"Cleaning train.a.*\d%  \d+ s left.*dev BLEU 12.3")
        os.killpg(process.pid, signal.SIGINT)
        output = read_terminal(controller)
    finally:
        os.close(controller)
        process.kill()
        process.wait()
    assert "The run was interrupted." in output
    assert "ailed" not in output
    assert "Traceback" not in output


@pytest.mark.parametrize(
    ("command", "expected"),
    [
        ("exit 3", "Failed: make name=a\n  The job exited with status 3."),
        ("sleep 1; kill -INT $PPID; sleep 1; exit 3", "The run was interrupted."),
    ],
    ids=["failure", "interrupt"],
)
def test_plugin_reports_a_rule_of_another_workflow(command, expected):
    Path("Snakefile").write_text(f'rule make:\n  output: "{{name}}.out"\n  shell: "{command}"\n')
    arguments = [sys.executable, "-m", "snakemake", "a.out", "--cores", "1", "--logger", "mtsteps"]
    result = subprocess.run(arguments, capture_output=True, text=True, preexec_fn=reset_sigint)
    assert expected in result.stderr
    assert ("Failed" in result.stderr) == ("Failed" in expected)
