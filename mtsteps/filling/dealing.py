"""Cutting a translation where its source was cut, into lines or subtitles."""

from collections.abc import Sequence
from itertools import accumulate, pairwise

import regex

from mtsteps.text.characters import UNSPACED
from mtsteps.text.protect import PROTECTED

PULL = 0.25  # how far a cut moves to reach like punctuation, as a share of a mean part

_GAP = regex.compile(
    rf"(?<=\S)[ ]+(?![ ?!:;»])"
    rf"|(?<=[{UNSPACED}])(?<![\p{{Ps}}เ-ไ])(?=[{UNSPACED}])(?![\p{{P}}\p{{M}}ー])"
)
_WHOLE = regex.compile(r"<(\w+)[^<>]*>.*?</\1>|<[^<>]*>|\{[^{}]*\}")
_PUNCTUATED = regex.compile(r"[,;:.!?…、，。！？][\p{Pe}\p{Pf}\"']*$")


def _gaps(text: str) -> list[int]:
    spans = [span.span() for pattern in (_WHOLE, PROTECTED) for span in pattern.finditer(text)]
    gaps = (gap.start() for gap in _GAP.finditer(text))
    return [gap for gap in gaps if not any(start < gap < end for start, end in spans)]


def deal(text: str, like: Sequence[str]) -> list[str]:
    """As many parts as `like` has, of like lengths. The last are empty if the words run out."""
    gaps = _gaps(text) if like[1:] else []
    cuts, total = [0], sum(map(len, like)) or 1
    for number, reached in enumerate(accumulate(map(len, like[:-1]))):
        if not gaps:
            break
        pull = PULL * len(text) / len(like) * (2 if _PUNCTUATED.search(like[number]) else 1)
        choices = gaps[: max(1, len(gaps) - (len(like) - number - 2))]
        costs = [
            abs(gap - len(text) * reached / total)
            - pull * bool(_PUNCTUATED.search(text[max(gap - 3, 0) : gap]))
            for gap in choices
        ]
        best = costs.index(min(costs))
        cuts.append(gaps[best])
        gaps = gaps[best + 1 :]
    parts = [text[start:end].strip() for start, end in pairwise([*cuts, len(text)])]
    return parts + [""] * (len(like) - len(parts))
