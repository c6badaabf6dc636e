"""The cues of SRT and WebVTT, with their places in the text, which pysubs2 does not keep."""

from collections.abc import Iterator
from typing import NamedTuple

import regex

from mtsteps.errors import UserError
from mtsteps.text.characters import unwrap

STYLE = r"</?[A-Za-z][^<>]*>|<[0-9:.]+>|\{\\[^{}]*\}"

_TIME = r"((?:[0-9]+:){1,2}[0-9]+(?:[.,][0-9]+)?)"
_TIMING = regex.compile(rf"(?m)^[ \t]*{_TIME}[ \t]*-+>[ \t]*{_TIME}.*\n?")
_ANY_TIMING = regex.compile(r"(?m)^[ \t]*[0-9]+:[0-9]+\S*[ \t]*-+>.*")
_NEXT_NUMBER = regex.compile(r"(?:^|\n)[ \t]*[0-9]+\s*\Z")
_BLANK = regex.compile(r"(?:^|\n)\r?\n")
_DASH = r"[-–—](?![-0-9])|>>|&gt;&gt;"
_NEW_SPEAKER = regex.compile(rf"\s*(?:{STYLE}|\s)*?(?:{_DASH}|<v[ .])")
_EDGES = regex.compile(rf"((?:{STYLE}|{_DASH}|[\s♪♫])*)(.*?)((?:{STYLE}|[\s♪♫])*)")
_PLAIN_EDGES = regex.compile(
    rf"((?:\{{\\an?[0-9]+\}}|<v[ .][^<>]*>|{_DASH}|[\s♪♫])*)(.*?)([\s♪♫]*)"
)


class Line(NamedTuple):
    start: int
    end: int
    before: str  # a dash, and tags that style the whole line
    words: str
    after: str


class Turn(NamedTuple):
    """What one speaker says in one cue."""

    lines: list[Line]
    time: tuple[int, int]  # milliseconds
    is_new_speaker: bool

    @property
    def text(self) -> str:
        return unwrap("\n".join(line.words for line in self.lines))


def _milliseconds(time: str) -> int:
    parts = reversed(time.replace(",", ".").split(":"))
    return round(1000 * sum(float(part) * 60**place for place, part in enumerate(parts)))


def _lines(text: str, start: int, end: int) -> list[Line]:
    """Where only some words of a cue are styled, its tags go through the system with them."""
    rows = list(regex.compile(r"[^\r\n]+").finditer(text, start, end))
    lines: list[Line] = []
    for edges in (_EDGES, _PLAIN_EDGES):
        lines = [Line(*row.span(), *m.groups()) for row in rows if (m := edges.fullmatch(row[0]))]
        if not any(regex.search(STYLE, line.words) for line in lines):
            break
    return [line for line in lines if line.words]


def read_turns(name: str, text: str, is_vtt: bool) -> Iterator[Turn]:
    for line in _ANY_TIMING.finditer(text):
        if not _TIMING.match(line[0]):
            number = text.count("\n", 0, line.start()) + 1
            raise UserError(f"{name}, line {number:,}: not like 00:00:01,000 --> 00:00:02,000.")
    timings = list(_TIMING.finditer(text))
    for timing, following in zip(timings, [*timings[1:], None], strict=False):
        body = text[timing.end() : following.start() if following else None]
        # After a blank line, WebVTT has notes and the next cue's name.
        rest = _BLANK.search(body) if is_vtt else following and _NEXT_NUMBER.search(body)
        end = timing.end() + (rest.start() if rest else len(body))
        time, turns = (_milliseconds(timing[1]), _milliseconds(timing[2])), list[Turn]()
        for one in _lines(text, timing.end(), end):
            is_new = bool(_NEW_SPEAKER.match(one.before + one.words))
            if is_new or not turns:
                turns.append(Turn([], time, is_new))
            turns[-1].lines.append(one)
        yield from turns
