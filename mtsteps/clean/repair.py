"""Mending text that was spoilt on its way into the corpus."""

import html
import re
from html.entities import html5

import ftfy

from mtsteps.text.characters import squash

_CONTROLS = re.compile("[\0-\x08\x0e-\x1f\x7f-\x9f\xad\ufeff\ufffe\uffff]")
_ENTITY = re.compile(r"&(#\d{1,7}|#[xX][0-9a-fA-F]{1,6}|[A-Za-z]\w{1,30});")
# UTF-8's continuation bytes, as Windows-1252, Windows-1251 and Mac Roman show most of them.
_SUSPECT = re.compile(
    "[&\0-\x1f\x7f-\x9f\xad\ufeff\ufffe\uffff\xc2-\xc5\xd0\xd1\xd7-\xd9\u221a\u0402\u0403"
    "\xa2-\xaa\xac-\xb9\xbc-\xbe\u0152\u0153\u0160\u0161\u017d\u017e\u0178\u0192\u02c6\u02dc"
    "\u201a\u2020\u2021\u2030\u2039\u203a\u20ac\u2122\u0452-\u045f\u0405-\u040f]"
)


def _character(entity: re.Match[str]) -> str:
    is_known = entity[1][0] == "#" or entity[1] + ";" in html5
    return html.unescape(entity[0]) if is_known else entity[0]


is_suspect = _SUSPECT.search


def mend(text: str) -> tuple[str, bool]:
    """The text without entities, mojibake and control characters, and whether it had mojibake."""
    for _ in range(3):  # &amp;amp; is common
        text = _ENTITY.sub(_character, text)
    decoded = text if text.isascii() else ftfy.fix_encoding(text)
    return squash(_CONTROLS.sub("", squash(decoded))), decoded != text


def repair(text: str) -> str:
    return mend(text)[0] if is_suspect(text) else text
