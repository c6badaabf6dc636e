"""The data of the sentence browser. It is packed, since the systems say much the same."""

import base64
import gzip
import json
from collections.abc import Sequence
from typing import Any

from mtsteps.metrics.statistics import referenced, scores
from mtsteps.report.findings import Findings, Set
from mtsteps.report.scores import Scored

MOST_CHARACTERS = 24_000_000  # over all sets; past that, evenly spaced lines are kept


def _size(test_set: Set) -> int:
    texts = [test_set.text.sources, *test_set.text.references, *test_set.outputs.values()]
    return sum(len(line) + 8 for lines in texts for line in lines)


def _lines(test_set: Set, scored: Sequence[Scored], step: int) -> list[list[Any]]:
    """Each line's number, source, references, outputs, and their chrF."""
    by_system = [scores(row.statistics)["chrf"].round().astype(int).tolist() for row in scored]
    chrf = dict(
        zip(referenced(test_set.text.references), zip(*by_system, strict=True), strict=True)
    )
    outputs = [test_set.outputs[row.system] for row in scored]
    return [
        [i + 1, source, references, [lines[i] for lines in outputs], chrf.get(i)]
        for i, (source, references) in enumerate(test_set.text.lines())
        if i % step == 0
    ]


def packed(findings: Findings, first_shown: dict[str, list[str]]) -> str:
    """`first_shown` has the systems that each set opens with."""
    step, sets = sum(map(_size, findings.sets.values())) // MOST_CHARACTERS + 1, []
    for test, shown in first_shown.items():
        scored = [row for row in findings.scored if row.test == test]
        lines = _lines(findings.sets[test], scored, step)
        sets.append(
            {"name": test, "systems": [r.system for r in scored], "shown": shown, "lines": lines}
            | findings.sets[test].languages._asdict()
        )
    text = json.dumps({"step": step, "sets": sets}, ensure_ascii=False, separators=(",", ":"))
    return base64.b64encode(gzip.compress(text.encode(), 6, mtime=0)).decode()
