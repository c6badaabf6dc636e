"""Segments that cannot be read for sure. They are set aside, and the user is told."""

from collections import Counter

from mtsteps.corpus.formats.segment import Segment
from mtsteps.corpus.pairs import Pair
from mtsteps.corpus.streams import ENCODING_ADVICE, is_broken
from mtsteps.progress import log
from mtsteps.text.characters import squash

Unreadable = list[tuple[Pair, str]]  # each with its fault

FAULTS = {
    "broken_bytes": f"bytes that are no text. {ENCODING_ADVICE}",
    "extra_cells": "more cells than the table has. Quote the cells that hold the separator.",
}


def fault_of(segment: Segment) -> str | None:
    is_garbled = is_broken(segment.source) or any(map(is_broken, segment.targets))
    return "broken_bytes" if is_garbled else segment.fault


def is_sound(segment: Segment, broken: Unreadable) -> bool:
    if fault := fault_of(segment):
        texts = (
            squash(t).encode(errors="replace").decode()
            for t in (segment.source, segment.targets[0])
        )
        broken.append((Pair(*texts), fault))
    return not fault


def warn_of(broken: Unreadable) -> None:
    for fault, number in Counter(fault for _, fault in broken).items():
        example = next((pair.source or pair.target)[:60] for pair, own in broken if own == fault)
        log.warning(
            f"{number:,} pairs, such as `{example}`, are left out. They have {FAULTS[fault]}"
        )
