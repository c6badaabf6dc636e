"""A system on disk: `system.json`, and a folder for each of its parts. None of it is code."""

import importlib
import os
import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import Any, NamedTuple, Protocol

from mtsteps.errors import UserError, located
from mtsteps.files import read_json
from mtsteps.languages import Languages, choose_labels, closeness, label_code
from mtsteps.parallel import available_threads

MANIFEST = "system.json"
FORMAT = 1
GLOSSARY = "glossary"  # a part that any system may have
NEURAL = ("rnn", "transformer", "multilingual")

# The module of each type, which has a class `System`. Only the one in use is imported.
MODULES = {
    "dictionary": "mtsteps.systems.dictionary",
    "example": "mtsteps.systems.example",
    **dict.fromkeys(["word", "phrase", "hierarchical", "syntax"], "mtsteps.systems.statistical"),
    **dict.fromkeys([*NEURAL, "ensemble"], "mtsteps.systems.neural"),
    "rerank": "mtsteps.systems.rerank",
    "pivot": "mtsteps.systems.pivot",
}
GLOSSARY_MODULE = "mtsteps.systems.glossary"
_PART = re.compile(r"([0-9]+/)*[a-z]+")  # a member's parts are under its number


class Alternative(NamedTuple):
    text: str
    score: float
    features: dict[str, float]


class Application(NamedTuple):
    """Some source words, what they became, and by which rule."""

    source: str
    target: str
    rule: str


class SoftAlignment(NamedTuple):
    """Of one sentence and its translation."""

    source: list[str]
    target: list[str]
    weights: list[list[float]]  # [target word][source word]


class Translator(Protocol):
    type: str
    languages: Languages
    is_neural: bool  # whether it has `score`
    features: list[str]  # the names of an Alternative's features
    attends: bool  # whether it has `attention`

    def translate(self, lines: Iterable[str]) -> list[str]:
        """A line of output for each line of input."""

    def n_best(self, lines: Iterable[str], size: int) -> list[list[Alternative]]:
        """For each line, up to `size` different translations, best first."""

    def trace(self, lines: Iterable[str]) -> list[list[Application]]:
        """For each line, the rules that made its translation."""

    def attention(self, lines: Iterable[str]) -> list[list[SoftAlignment]]:
        """For each line, what a neural system attended to in each sentence that it translated."""

    def score(self, sources: Iterable[str], targets: Iterable[str]) -> list[float]:
        """A neural system's log-probability of each target, given its source."""


Manifest = Mapping[str, Any]  # `type`, `source`, `target`, `search`, and any `members`
Parts = Mapping[str, Path]


def modules_of(manifest: Manifest, parts: Iterable[str]) -> list[str]:
    """The code that opening a system imports by name."""
    own = [MODULES[manifest["type"]]] if manifest["type"] in MODULES else []
    inner = (module for member in manifest.get("members", ()) for module in modules_of(member, ()))
    has_terms = any(part.endswith(GLOSSARY) for part in parts)
    return sorted({*own, *inner, *[GLOSSARY_MODULE] * has_terms})


def open_system(manifest: Manifest, parts: Parts, threads: int) -> Translator:
    """A manifest with a `format` has been stored, and its parts may have come to harm."""
    with _reading("The stored system") if "format" in manifest else nullcontext():
        system = importlib.import_module(MODULES[manifest["type"]]).System(manifest, parts, threads)
        if GLOSSARY in parts:
            return importlib.import_module(GLOSSARY_MODULE).stored(system, parts[GLOSSARY])
    return system


def members_of(manifest: Manifest, parts: Parts) -> Iterator[tuple[Manifest, Parts]]:
    for number, member in enumerate(manifest["members"], 1):
        split = ((name.partition("/"), path) for name, path in parts.items())
        yield member, {name: path for (own, _, name), path in split if own == str(number)}


def open_members(manifest: Manifest, parts: Parts, threads: int, **search: Any) -> list[Translator]:
    return [
        open_system({**member, "search": member["search"] | search}, own, threads)
        for member, own in members_of(manifest, parts)
    ]


def turned_to(manifest: Manifest, wanted: Languages) -> dict[str, Any]:
    """A stored system's manifest, for a direction. Its glossary is only for its own."""
    own = Languages(manifest["source"], manifest["target"])
    if "languages" in manifest:
        wanted = choose_labels(manifest["languages"], wanted)
    else:
        forward_scores = list(map(closeness, wanted, own, strict=True))
        reverse_scores = map(closeness, wanted, own.reverse, strict=True)
        if sum(forward_scores) <= sum(reverse_scores) or not all(forward_scores):
            raise UserError(f"It translates {own}, not {wanted}.")
        wanted = own
    parts = [part for part in manifest["parts"] if part != GLOSSARY or wanted == own]
    return {**manifest, **wanted._asdict(), "parts": parts}


@contextmanager
def _reading(folder: Path | str) -> Iterator[None]:
    try:
        yield
    except UserError, ImportError, MemoryError:
        raise
    except Exception as error:  # each library that reads a part has errors of its own
        raise UserError(
            f"{folder} is incomplete or damaged ({error!r}). Copy the whole folder again."
        ) from error


def read_manifest(folder: Path) -> dict[str, Any]:
    if not (folder / MANIFEST).is_file():
        raise UserError(
            f"{folder} is not a trained system: it has no {MANIFEST}. "
            "A run leaves its systems in results/systems/."
        )
    with _reading(folder):
        manifest = read_json(folder / MANIFEST)
        if manifest["format"] > FORMAT or manifest["type"] not in MODULES:
            raise UserError(f"{folder} was made by a later mtsteps. Upgrade to open it.")
        if {"source", "target"} - set(manifest) or not all(map(_PART.fullmatch, manifest["parts"])):
            raise ValueError(MANIFEST)
    return manifest


def load(
    folder: str | os.PathLike[str],
    *,
    source: str | None = None,
    target: str | None = None,
    glossary: str | os.PathLike[str] | None = None,
    threads: int | None = None,
    **search: float | None,
) -> Translator:
    """Open a trained system, such as `results/systems/nmt`.

    `source` and `target` choose a multilingual system's direction, `glossary` is a file of terms
    that go before its own, and `search` may set `beam`, say.
    """
    manifest = read_manifest(folder := Path(folder))
    with _reading(folder):
        with located(str(folder)):
            wanted = Languages(source or manifest["source"], target or manifest["target"])
            manifest = turned_to(manifest, Languages(*map(label_code, wanted)))
        for name in search.keys() - {"beam", *manifest["search"]}:
            raise UserError(f"A system of type `{manifest['type']}` has no `{name}`.")
        manifest["search"] |= search
        parts = {name: folder / name for name in manifest["parts"]}
        del manifest["format"]  # so that an error names the folder
        system = open_system(manifest, parts, threads or available_threads())
    if glossary is None:
        return system
    return importlib.import_module(GLOSSARY_MODULE).given(system, Path(glossary))
