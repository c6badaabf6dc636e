"""The GPU benchmark must stay runnable on a machine with Python 3.12 and few libraries."""

import ast
import fnmatch
import os
import re
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

from mtsteps.source_code import ROOT

pytestmark = pytest.mark.slow

# With what they depend on: sacreBLEU needs regex, and Numba needs llvmlite.
ALLOWED_LIBRARIES = {"torch", "numpy", "numba", "sentencepiece", "sacrebleu", "pydantic"}
ALLOWED_LIBRARIES |= {"safetensors", "regex", "llvmlite", "pydantic_core"}
LIST_FILES = """
import sys, benchmarks.gpu.__main__
for name, module in list(sys.modules.items()):
    if name.partition(".")[0] in ("mtsteps", "benchmarks"):
        print(module.__file__)
"""


@pytest.fixture(scope="module")
def imported_files():
    output = subprocess.check_output([sys.executable, "-c", LIST_FILES], cwd=ROOT, text=True)
    return [Path(line).relative_to(ROOT) for line in output.splitlines()]


def expand_braces(pattern):
    if match := re.fullmatch(r"(.*)\{(.*)\}(.*)", pattern):
        return [match[1] + name + match[3] for name in match[2].split(",")]
    return [pattern]


def test_ruff_checks_every_imported_file_as_python_312(imported_files):
    ruff_settings = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["ruff"]
    covered = {
        name
        for pattern in ruff_settings["per-file-target-version"]
        for expanded in expand_braces(pattern)
        for name in fnmatch.filter(map(str, imported_files), expanded)
    }
    assert "mtsteps/nmt/training.py" in covered
    assert set(map(str, imported_files)) == covered


def test_imported_files_need_only_the_allowed_libraries(imported_files):
    modules = []
    for path in imported_files:
        for statement in ast.parse((ROOT / path).read_bytes()).body:
            if isinstance(statement, ast.Import):
                modules += [alias.name for alias in statement.names]
            elif isinstance(statement, ast.ImportFrom):
                modules.append(statement.module)
    packages = {module.partition(".")[0] for module in modules}
    libraries = packages - sys.stdlib_module_names - {"mtsteps", "benchmarks"}
    assert "torch" in libraries
    assert libraries <= ALLOWED_LIBRARIES


def test_smoke_test_runs_every_part(shared):
    output = subprocess.check_output(
        [sys.executable, "-m", "benchmarks.gpu", shared, "--smoke-test"],
        cwd=ROOT,
        env=os.environ | {"OMP_WAIT_POLICY": "passive"},
        text=True,
    )
    parts = re.findall(r"^## (\w+)\n\n\| ", output, re.MULTILINE)
    assert parts == ["correctness", "training", "convergence", "search"]
