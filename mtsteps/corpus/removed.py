"""The pairs that were removed from a corpus, each with its reason."""

import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TextIO

from mtsteps.corpus.pairs import REMOVED_FILE, Pair
from mtsteps.files import read_lines, writing

EXAMPLES = 3


class Removals:
    def __init__(self, file: TextIO, rules: Iterable[str]) -> None:
        self._file = file
        self.counts = dict.fromkeys(rules, 0)
        self.examples: dict[str, list[list[str]]] = {rule: [] for rule in self.counts}

    def add(self, rule: str, pair: Pair) -> None:
        self._file.write(f"{rule}\t{pair.source}\t{pair.target}\n")
        self.counts[rule] += 1
        if self.counts[rule] <= EXAMPLES:
            self.examples[rule].append([pair.source[:300], pair.target[:300]])

    def sift(self, judged: Iterable[tuple[Pair, str | None]]) -> Iterator[Pair]:
        """The pairs that break no rule."""
        for pair, rule in judged:
            if rule is None:
                yield pair
            else:
                self.add(rule, pair)

    def facts(self) -> dict[str, Any]:
        return {"removed": self.counts, "examples": self.examples}


@contextmanager
def removing(folder: Path, earlier: Path | None, rules: Iterable[str]) -> Iterator[Removals]:
    """Start the folder's list of removed pairs with that of the step before."""
    with writing(folder / REMOVED_FILE) as file:
        if earlier:
            with (earlier / REMOVED_FILE).open(encoding="utf-8", newline="\n") as before:
                shutil.copyfileobj(before, file)
        yield Removals(file, rules)


def read_removed(folder: Path) -> Iterator[tuple[str, Pair]]:
    for line in read_lines(folder / REMOVED_FILE):
        rule, source, target = line.split("\t")
        yield rule, Pair(source, target)
