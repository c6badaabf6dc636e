"""Which rule made which words of a best translation."""

from collections.abc import Iterator

from mtsteps.smt.decoder import Decoded
from mtsteps.smt.rules.labels import NO_LABEL
from mtsteps.smt.rules.occurrences import GAP
from mtsteps.smt.rules.table import Table
from mtsteps.smt.search.options import COPIES, GLUE
from mtsteps.text.tokens import detokenise
from mtsteps.text.wording import Sentence


def applied_rules(
    decoded: Decoded, number: int, sentence: Sentence, table: Table
) -> Iterator[tuple[str, str, str]]:
    """Source words, target words and rule, in the target's order; a rule before what fills it."""
    options, (first, stop) = decoded.options, decoded.found.step_offsets[number : number + 2]
    steps = [step for step in decoded.found.steps[first:stop].tolist() if step[0] != GLUE]

    def words(option: int, fillers: list[list[str]]) -> list[str]:
        symbols = options.words.row(option).tolist()
        return [
            w for s in symbols for w in (fillers[GAP - s] if s <= GAP else decoded.words.spell([s]))
        ]

    made: dict[tuple[int, int], list[str]] = {}
    applied = []
    for option, start, end, *bounds in reversed(steps):
        gaps = [gap for gap in zip(bounds[::2], bounds[1::2], strict=True) if gap[1]]
        made[start, end] = words(option, [made[gap] for gap in gaps])
        own, *wanted = (table.labels[n] if n != NO_LABEL else "X" for n in options.labels[option])
        names = [[f"[{label},{k}]"] for k, label in enumerate(wanted, 1)]
        source = sentence.words[start:end]
        for (gap_start, gap_end), name in reversed(list(zip(gaps, names, strict=False))):
            source[gap_start - start : gap_end - start] = name
        rule = (
            f"[{own}] " * table.has_gaps + f"{' '.join(source)} -> {' '.join(words(option, names))}"
        )
        rule = "copied" if options.features[option, COPIES] else rule.strip()
        applied.append((detokenise(sentence.copies[start:end]), detokenise(made[start, end]), rule))
    return reversed(applied) if table.has_gaps else iter(applied)
