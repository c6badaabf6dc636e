"""Holding out a dev or test set."""

import hashlib
import heapq
from collections.abc import Iterable, Iterator

from mtsteps.clean.exclusion import KnownText
from mtsteps.clean.settings import HoldOutSettings
from mtsteps.corpus.pairs import Pair, TestSet
from mtsteps.errors import UserError
from mtsteps.text.characters import fingerprint, has_letters

AUTO_SHARE, AUTO_MOST = 20, 1000
SPARE = 10  # candidates kept for each pair wanted, since some share a sentence with another


def _rank(pair: Pair) -> bytes:
    return hashlib.blake2b(fingerprint(pair.source).encode(), digest_size=8).digest()


def hold_out(
    pairs: Iterable[Pair], taken: KnownText, settings: HoldOutSettings, for_dev: bool
) -> TestSet:
    """Distinct pairs that share no sentence with `taken`: those whose source hashes lowest.

    So no seed changes them, and a growing corpus only swaps a few. Dev sets draw on one half of
    the hashes and test sets on the other, so that neither's size moves the other.
    """
    total = 0

    def candidates() -> Iterator[tuple[bytes, Pair]]:
        nonlocal total
        for pair in pairs:
            total += 1
            rank = _rank(pair)
            if rank[-1] % 2 == for_dev and has_letters(pair.source) and not taken.touches(pair):
                yield rank, pair

    size = AUTO_MOST if settings.holdout == "auto" else settings.holdout
    lowest = heapq.nsmallest(SPARE * size, candidates())
    if settings.holdout == "auto":
        size = max(1, min(size, total // AUTO_SHARE))
    chosen: list[Pair] = []
    for _, pair in lowest:
        if len(chosen) < size and not taken.touches(pair):
            chosen.append(pair)
            taken.add(pair)
    if len(chosen) < (1 if settings.holdout == "auto" else size):
        raise UserError(
            f"Cannot hold out {size:,} of {total:,} clean pairs: a set draws on half of the "
            f"distinct ones, and {len(chosen):,} are free. Lower `holdout`, or give files."
        )
    return TestSet([pair.source for pair in chosen], [[pair.target for pair in chosen]])
