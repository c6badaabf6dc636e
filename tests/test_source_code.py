"""Code hashing follows every form of import."""

from pathlib import Path

import pytest

from mtsteps import source_code
from mtsteps.source_code import ROOT, code_digest, skim, summarise

SUMMARISERS = pytest.mark.parametrize("summariser", [summarise, skim], ids=lambda f: f.__name__)
MODULES = [
    "mtsteps/__init__.py",
    "mtsteps/a/__init__.py",
    "mtsteps/a/entry.py",
    "mtsteps/a/sibling.py",
    "mtsteps/b/__init__.py",
    "mtsteps/b/exported.py",
    "mtsteps/b/leaf.py",
    "mtsteps/b/settings.py",
]
PACKAGE_B = {"mtsteps/b/__init__.py", "mtsteps/b/exported.py"}
LEAF = {"mtsteps/b/leaf.py", *PACKAGE_B}


def clear_caches():
    for function in (summarise, skim, source_code._find_mtsteps_file):
        function.cache_clear()


@pytest.fixture
def package(here, monkeypatch):
    monkeypatch.setattr(source_code, "ROOT", here)
    for name in MODULES:
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).touch()
    Path("mtsteps/b/__init__.py").write_text("from .exported import value\n")
    yield
    clear_caches()


def find_hashed_files(module, summariser):
    """Edit each file in turn, and return those whose edit changes the digest of `module`."""

    def compute_digest():
        clear_caches()
        return code_digest([module], summariser)

    hashed_files = set()
    for path in sorted(Path().rglob("*.py")):
        digest = compute_digest()
        path.write_text(path.read_text() + "\nEDITED = True\n")
        if compute_digest() != digest:
            hashed_files.add(str(path))
    return hashed_files


@SUMMARISERS
@pytest.mark.parametrize(
    ("statement", "expected"),
    [
        ("import os", set()),
        ("from mtsteps.b.leaf import value", LEAF),
        ("from mtsteps.b import leaf", LEAF),
        ("from mtsteps.b import (\n    value,  # (a comment)\n    leaf,\n)", LEAF),
        ("from mtsteps.b import value, \\\n    leaf", LEAF),
        ("from mtsteps.b import value", PACKAGE_B),
        ("from mtsteps.b.settings import Value", PACKAGE_B),
        ("import mtsteps.b.leaf", LEAF),
        ("import os, mtsteps.b.leaf as leaf", LEAF),
        ("import mtsteps", {"mtsteps/__init__.py"}),
        ("from mtsteps import load", {"mtsteps/__init__.py"}),
        ("from . import sibling", {"mtsteps/a/sibling.py"}),
        ("from .sibling import value", {"mtsteps/a/sibling.py"}),
        ("from ..b.leaf import value", LEAF),
        ("def run():\n    from ..b import leaf", LEAF),
        ("lazy import mtsteps.b.leaf", LEAF),
        ("lazy from mtsteps.b import leaf", LEAF),
        ("lazy from . import sibling", {"mtsteps/a/sibling.py"}),
    ],
)
def test_code_digest_follows_import(package, summariser, statement, expected):
    Path("mtsteps/a/entry.py").write_text(statement)
    entry_files = {"mtsteps/a/entry.py", "mtsteps/a/__init__.py"}
    assert find_hashed_files("mtsteps.a.entry", summariser) == entry_files | expected


def test_code_digest_follows_custom_rule_into_its_package_and_mtsteps(package):
    Path("rules").mkdir()
    Path("rules/__init__.py").touch()
    Path("rules/unused.py").touch()
    Path("rules/length.py").write_text("import mtsteps.b.leaf")
    expected = {"rules/__init__.py", "rules/length.py", *LEAF}
    assert find_hashed_files("rules.length", summarise) == expected


def test_skim_finds_every_internal_import_of_the_package():
    for path in (ROOT / "mtsteps").rglob("*.py"):
        expected = {name for name in summarise(path).imports if name.startswith(("mtsteps", "."))}
        assert expected <= set(skim(path).imports), path
