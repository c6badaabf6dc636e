"""The default experiment from installs outside the checkout. It is run once, in three stages."""

import os
import shutil
import subprocess
import sys

import pytest

from mtsteps.source_code import ROOT
from tests.workflow.running import read_snakemake_log, table

pytestmark = pytest.mark.skipif(
    not os.getenv("MTSTEPS_TEST_INSTALL"), reason="takes minutes, git and the package index"
)

USERS_SNAKEFILE = """
from mtsteps.cli.bundled import SNAKEFILE

configfile: "config/config.yaml"

module mt:
    snakefile: SNAKEFILE
    config: config

use rule * from mt as mt_*

rule count:
    input: "results/translations/smt/test.txt"
    output: "lines.txt"
    default_target: True
    shell: "wc -l < {input} > {output}"
"""


def call(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stderr[-3000:]
    return done.stdout + done.stderr


class Install:
    """With the libraries of this environment. Root can write anywhere, so `files` is checked."""

    def __init__(self, what, folder):
        call(sys.executable, "-m", "pip", "install", "--no-deps", "--target", folder, what)
        call("chmod", "-R", "a-w", folder)
        self.folder = folder
        self.at_first = self.files()

    def files(self):
        return {path: path.stat().st_mtime_ns for path in self.folder.rglob("*")}

    def python(self, folder, *arguments):
        environment = os.environ | {"PYTHONPATH": str(self.folder)}
        return call(sys.executable, *arguments, cwd=folder, env=environment)


@pytest.fixture
def source(here):
    """A git repository of the working tree. A wheel of it is in the working directory."""
    ignored = shutil.ignore_patterns(".*", "work", "results", "__pycache__")
    source = shutil.copytree(ROOT, here / "source", ignore=ignored)
    identity = ["-c", "user.name=test", "-c", "user.email=test@example.org"]
    for arguments in (["init"], ["add", "."], [*identity, "commit", "-m", "Test"]):
        call("git", *arguments, cwd=source)
    call(sys.executable, "-m", "pip", "wheel", "--no-deps", source)
    return source


def test_uv_environment_downloads_from_pypi_and_finds_the_logger_plugin(here, source):
    uv = [sys.executable, "-m", "uv", "--system-certs"]
    call(*uv, "venv", "--python", sys.executable, "environment")  # it has no pip
    install = [
        "pip",
        "install",
        "--python",
        "environment",
        "--constraint",
        "source/constraints.txt",
    ]
    call(*uv, *install, next(here.glob("*.whl")))
    shutil.rmtree(source)
    call(here / "environment/bin/mtsteps", "init")
    output = call(here / "environment/bin/snakemake", "corpora")
    assert "] Downloading train.pretix (" in output
    assert len((here / "results/corpora/pretix.tsv").read_text().splitlines()) > 6000


def test_from_a_git_url_as_a_module_and_from_a_wheel(here, source):
    cloned = Install(f"git+{source.as_uri()}", here / "from git")
    built = Install(next(here.glob("*.whl")), here / "from a wheel")
    shutil.rmtree(source)
    assert "from a wheel" in built.python(here, "-c", "import mtsteps; print(mtsteps.__file__)")

    cloned.python(here, "-m", "mtsteps", "init", folder := here / "my experiment")
    cloned.python(folder, "-m", "snakemake", "--cores", "1", "corpora")
    assert len((folder / "results/corpora/pretix.tsv").read_text().splitlines()) > 6000

    (folder / "mine.smk").write_text(USERS_SNAKEFILE)
    as_module = "-m", "snakemake", "-s", "mine.smk", "--cores", "1", "--workflow-profile", "none"
    assert "Rule: mt_tune" in built.python(folder, *as_module)
    assert int((folder / "lines.txt").read_text()) > 100
    assert "Nothing to be done" in built.python(folder, *as_module)

    built.python(folder, "-m", "snakemake", "--cores", "1")
    assert "Rule: train_nmt" in read_snakemake_log(folder)
    assert "Rule: tune" not in read_snakemake_log(folder)
    scores = table(folder, "scores.tsv").query("test == 'test'")
    assert scores.system.tolist() == ["smt", "nmt"]
    assert scores.bleu.min() > 20
    assert [own.files() == own.at_first for own in (cloned, built)] == [True, True]
