"""What `mtsteps translate` prints besides translations, a block of lines at a time."""

import json
from collections.abc import Iterator
from itertools import count, islice, zip_longest

from mtsteps.errors import UserError
from mtsteps.systems.stored import Translator


class NBestTable:
    def __init__(self, translator: Translator, size: int) -> None:
        self._translator, self._size, self._numbers = translator, size, count(1)

    def rows(self, lines: list[str]) -> Iterator[str]:
        names = self._translator.features
        for alternatives, number in zip(
            self._translator.n_best(lines, self._size), self._numbers, strict=False
        ):
            if number == 1:
                yield "\t".join(["line", "translation", "score", *names])
            for text, score, features in alternatives:
                values = (score, *(features.get(name, 0) for name in names))
                yield "\t".join([str(number), text, *(f"{value:.6g}" for value in values)])


class TraceTable:
    def __init__(self, translator: Translator) -> None:
        self._translator, self._numbers = translator, count(1)

    def rows(self, lines: list[str]) -> Iterator[str]:
        for applied, number in zip(self._translator.trace(lines), self._numbers, strict=False):
            if number == 1:
                yield "line\tsource\ttarget\trule"
            yield from ("\t".join([str(number), *application]) for application in applied)


def attention_lines(translator: Translator, lines: list[str]) -> Iterator[str]:
    for sentences in translator.attention(lines):
        rounded = (
            s._replace(weights=[[round(w, 4) for w in row] for row in s.weights]) for s in sentences
        )
        yield json.dumps([sentence._asdict() for sentence in rounded], ensure_ascii=False)


def score_lines(
    translator: Translator, sources: Iterator[str], targets: Iterator[str], name: str
) -> list[str]:
    """All at once, so that nothing is printed of files that turn out to differ in length."""
    pairs, scores = zip_longest(sources, targets), list[str]()
    while block := list(islice(pairs, 5000)):
        if None in block[-1]:
            counts = [
                len(scores) + sum(line is not None for line in side)
                for side in zip(*block, *pairs, strict=True)
            ]
            raise UserError(f"The input has {counts[0]:,} lines but {name} has {counts[1]:,}.")
        scores += (f"{score:.4f}" for score in translator.score(*zip(*block, strict=True)))
    return scores
