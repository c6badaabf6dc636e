"""Translating subtitles by whole sentences, which are dealt back over the same cues."""

from collections.abc import Iterator, Sequence

import regex

from mtsteps.corpus.formats.documents import no_subtitles, sentence_runs
from mtsteps.corpus.streams import Input
from mtsteps.filling.cues import STYLE, Turn, read_turns
from mtsteps.filling.dealing import deal
from mtsteps.filling.editing import Edit, Original, byte_order_mark, decode
from mtsteps.filling.filler import Filler
from mtsteps.filling.message import Message
from mtsteps.filling.placeholders import Syntax
from mtsteps.text.characters import unwrap
from mtsteps.text.protect import TAG

_CODES = Syntax(rf"{TAG}(*SKIP)(*FAIL)|{STYLE}")  # those that are not tags of HTML
_EMPTY_PAIR = regex.compile(r"<(\w+)[^<>]*></\1>")
_NOT_IN_VTT = regex.compile(rf"(?:{STYLE}|&#?\w+;)(*SKIP)(*FAIL)|[&<]|(?<=--)>")
_ENTITIES = {"&": "&amp;", "<": "&lt;", ">": "&gt;"}


def _message(run: Sequence[Turn]) -> Message:
    return Message(unwrap("\n".join(turn.text for turn in run)), (_CODES,), is_label=False)


def _runs(turns: Sequence[Turn], filler: Filler) -> Iterator[Sequence[Turn]]:
    """The turns to translate as one. A turn that the memory has is a run of its own."""
    texts = [regex.sub(STYLE, "", turn.text) for turn in turns]
    for span in sentence_runs(texts, [turn.time for turn in turns]):
        run, start = turns[span], 0
        is_known = filler.recall(_message(run))
        alone = [not is_known and filler.recall(_message([turn])) for turn in run]
        for stop in range(1, len(run) + 1):
            if stop == len(run) or run[stop].is_new_speaker or alone[stop] or alone[stop - 1]:
                yield run[start:stop]
                start = stop


def _turn_edits(turn: Turn, text: str) -> Iterator[Edit]:
    """A line that gets no words goes, and leaves its tags to the one before."""
    previous_end = 0
    for line, words in zip(turn.lines, deal(text, [one.words for one in turn.lines]), strict=True):
        if words:
            yield Edit(line.start, line.end, line.before + words + line.after)
        else:
            tags = "".join(regex.findall(STYLE, line.before + line.after))
            yield Edit(previous_end, line.end, _EMPTY_PAIR.sub("", tags))
        previous_end = line.end


def _edits(run: Sequence[Turn], text: str) -> Iterator[Edit]:
    """A cue that gets no words keeps the last ones on the screen."""
    shown = text
    for turn, words in zip(run, deal(text, [turn.text for turn in run]), strict=True):
        shown = words or shown
        yield from _turn_edits(turn, shown)


def fill(file: Input, filler: Filler) -> bytes:
    """A code page suits only some languages, and nothing declares it. So it becomes UTF-8."""
    data, is_vtt = file.bytes(), file.suffix == ".vtt"
    original = decode(file, data, None) if byte_order_mark(data) else Original(file.text())
    if "\n" not in original.text:
        original = original._replace(text=original.text.replace("\r", "\n"))
    if not (turns := list(read_turns(file.name, original.text, is_vtt))):
        raise no_subtitles(file)
    runs, edits = list(_runs(turns, filler)), list[Edit]()
    for run, translation in zip(runs, filler.messages(list(map(_message, runs))), strict=True):
        filler.tally.add([translation] if translation else [])
        if translation:
            text = unwrap(translation.text)
            edits += _edits(
                run, _NOT_IN_VTT.sub(lambda m: _ENTITIES[m[0]], text) if is_vtt else text
            )
    return original.encoded(edits)
