"""Digests of code, so that nobody has a version number to forget."""

import ast
import hashlib
import re
import sys
from collections.abc import Callable, Iterable
from functools import cache
from importlib.util import resolve_name
from pathlib import Path
from typing import NamedTuple

from mtsteps.errors import UserError

ROOT = Path(__file__).parent.parent  # the folder that holds the package

# Both also match after `lazy`. A parenthesised list of names may have comments.
_FROM_IMPORT = re.compile(r"from +(mtsteps\b[\w.]*|\.[\w.]*) +import *(\((?:#.*|[^)])*|.*)")
_PLAIN_IMPORT = re.compile(r"import +(.*\bmtsteps\b.*)")


class Summary(NamedTuple):
    digest: str  # of the syntax tree less docstrings: comments and layout do not count
    imports: list[str]  # every name that may be a module; a relative one starts with its dots


@cache
def summarise(path: Path) -> Summary:
    try:
        tree = ast.parse(path.read_bytes(), path)
    except SyntaxError as error:
        raise UserError(f"{path}, line {error.lineno}: {error.msg}") from None
    imports = []
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            imports += [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            dots, parts = "." * node.level, [node.module] if node.module else []
            imports.append(dots + ".".join(parts))
            imports += [dots + ".".join([*parts, alias.name]) for alias in node.names]
        elif (
            isinstance(node, ast.Module | ast.ClassDef | ast.FunctionDef)
            and ast.get_docstring(node) is not None
        ):
            del node.body[0]
    return Summary(hashlib.sha256(ast.unparse(tree).encode()).hexdigest(), imports)


@cache
def skim(path: Path) -> Summary:
    """Summarise an mtsteps module with regular expressions, which is much faster than parsing it.

    Comments count in the digest, and `imports` may have extra names. It omits other packages.
    """
    source = path.read_bytes()
    text = source.decode().replace("\\\n", " ")
    imports = []
    for module, names in _FROM_IMPORT.findall(text):
        prefix = module if module.endswith(".") else f"{module}."
        imports += [module, *(prefix + name for name in re.findall(r"\w+", names))]
    for names in _PLAIN_IMPORT.findall(text):
        imports += re.findall(r"\bmtsteps\b[\w.]*", names)
    return Summary(hashlib.sha256(source).hexdigest(), imports)


def _find_module_file(root: Path, name: str) -> Path | None:
    """Return the file of the package or module `name` under `root`."""
    base = root.joinpath(*name.split("."))
    candidates = (base / "__init__.py", base.with_suffix(".py"))
    return next((path for path in candidates if path.is_file()), None)


@cache
def _find_mtsteps_file(name: str) -> Path | None:
    """Return the file of an mtsteps module, if its code can affect a result.

    A `settings.py` holds only fields, and those count through their values.
    """
    path = _find_module_file(ROOT, name)
    return path if path and path.name != "settings.py" else None


def _find_hashed_file(name: str, entry_package: str) -> Path | None:
    """Find a module in mtsteps, the working directory or `entry_package`, but not in a library."""
    package = name.partition(".")[0]
    if package == "mtsteps":
        return _find_mtsteps_file(name)
    roots = [".", *sys.path] if package == entry_package else ["."]
    return next(filter(None, (_find_module_file(Path(root), name) for root in roots)), None)


def code_digest(modules: Iterable[str], summary_of: Callable[[Path], Summary] = summarise) -> str:
    """Hash `modules`, their parent packages and all that those import, except libraries.

    `mtsteps/__init__.py` counts only where it is imported by name. It re-exports the public API,
    so as a parent package it would make every step depend on every other's code.
    """
    digests: dict[str, str] = {}
    for module in modules:
        entry_package = module.partition(".")[0]
        if entry_package != "mtsteps" and not _find_hashed_file(module, entry_package):
            raise UserError(f"There is no module `{module}`, here or among the installed ones.")
        pending = [module]
        while pending:
            name = pending.pop()
            if name in digests:
                continue
            parent = name.rpartition(".")[0]
            if parent not in ("", "mtsteps"):
                pending.append(parent)
            if path := _find_hashed_file(name, entry_package):
                digests[name], imports = summary_of(path)
                package = name if path.stem == "__init__" else parent
                pending += [resolve_name(i, package) for i in imports if package or i[0] != "."]
    return hashlib.sha256(repr(sorted(digests.items())).encode()).hexdigest()[:16]
