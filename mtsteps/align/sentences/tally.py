"""What became of the documents, for the user to know."""

from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import groupby
from typing import Any

from mtsteps.align.sentences.documents import Aligned, Bead
from mtsteps.languages import Languages
from mtsteps.progress import log

LONG_GAP = 10  # sentences in a row without a partner, which are reported


class Tally:
    def __init__(self) -> None:
        self._shapes: Counter[tuple[int, int]] = Counter()
        self._notes: list[str] = []

    def count(self, documents: Iterable[Aligned]) -> Iterator[Aligned]:
        for aligned in documents:
            self._shapes.update((len(bead.source), len(bead.target)) for bead in aligned.beads)
            for is_match, run in groupby(
                aligned.beads, lambda bead: bool(bead.source and bead.target)
            ):
                if not is_match:
                    self._note_gap(aligned, list(run))
            yield aligned

    def _note_gap(self, aligned: Aligned, gap: list[Bead]) -> None:
        if len(gap) == len(aligned.beads):
            self._notes.append(f"{aligned.name}: left unaligned, for its sides seem unrelated")
            return
        for side, name in enumerate(Languages._fields):
            numbers = [n + 1 for bead in gap for n in (bead.source, bead.target)[side]]
            if len(numbers) >= LONG_GAP:
                span = f"{name} sentences {numbers[0]:,} to {numbers[-1]:,}"
                self._notes.append(f"{aligned.name}: {span} have no translation")

    def report(self) -> dict[str, Any]:
        total, shapes = self._shapes.total(), self._shapes.most_common()
        log.info(
            f"{total:,} beads: " + ", ".join(f"{m}:{n} {c / total:.1%}" for (m, n), c in shapes)
        )
        for note in self._notes[:20]:
            log.warning(note)
        if self._notes[20:]:
            log.warning(f"and {len(self._notes) - 20:,} more such")
        return {"beads": {f"{m}:{n}": count for (m, n), count in shapes}, "unaligned": self._notes}
