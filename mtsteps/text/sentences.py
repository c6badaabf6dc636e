"""Splitting text into sentences."""

import re
from collections.abc import Container, Iterable, Iterator

import sentencex

from mtsteps.languages import base_language, writes_spaces
from mtsteps.text.characters import squash, unwrap
from mtsteps.text.protect import PROTECTED

_WITHIN_NAME = re.compile(r"\.[A-Z]{2}")
_BLANK_LINE = re.compile(r"\n[^\S\n]*\n\s*")


def _inside_spans(text: str) -> set[int]:
    return {i for span in PROTECTED.finditer(text) for i in range(span.start() + 1, span.end())}


def split_sentences(text: str, language: str, whole: Container[int] = ()) -> list[str]:
    """The sentences of a paragraph. None ends inside a tag, a URL or another protected span.

    Nor does one end at the places in `whole`, or inside a name such as ASP.NET.
    """
    text = squash(text)
    pieces = sentencex.segment(base_language(language), text)
    if len(pieces) < 2:
        return [text] if text else []
    inside = _inside_spans(text)
    sentences, start, end = [], 0, 0
    for piece in pieces[:-1]:
        end = max(end, text.find(piece, end) + len(piece))
        if end not in inside and end not in whole and not _WITHIN_NAME.match(text, end - 1):
            sentences.append(text[start:end].strip())
            start = end
    return list(filter(None, [*sentences, text[start:].strip()]))


def split_paragraphs(text: str) -> list[str]:
    """Where blank lines part the paragraphs, other line breaks only wrap them.

    In a text without blank lines, each line is a paragraph.
    """
    paragraphs = _BLANK_LINE.split(text.strip())
    return list(filter(None, map(unwrap, paragraphs if paragraphs[1:] else text.split("\n"))))


def join_sentences(sentences: Iterable[str], language: str) -> str:
    """Sentences as a paragraph. In Chinese and Japanese, no space follows a full stop."""
    pieces: list[str] = []
    for sentence in filter(None, sentences):
        if pieces and (writes_spaces(language) or pieces[-1][-1] not in "。！？、，」』）"):
            pieces.append(" ")
        pieces.append(sentence)
    return "".join(pieces)


def chop(sentence: str, limit: int) -> Iterator[str]:
    """Cut a sentence into pieces of about `limit` characters at most, after a clause if it can."""
    inside = _inside_spans(sentence) if len(sentence) > limit else set()
    start = 0
    while len(sentence) - start > limit:
        places = [i for i in range(start + limit // 2, start + limit) if i not in inside]
        spaces = [i for i in places if sentence[i] == " "]
        clauses = [i for i in spaces or places if sentence[i - 1] in ",;:.，、；"]
        end = (clauses or spaces or places or [start + limit])[-1]
        while end in inside:
            end += 1
        yield sentence[start:end].strip()
        start = end
    if rest := sentence[start:].strip():
        yield rest
