"""A catalogue's entries with their places in its text, which polib does not keep."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

import polib

from mtsteps.errors import UserError
from mtsteps.filling.editing import Edit, Original

WIDTH = 79  # gettext's

_STRING = re.compile(r'"((?:[^"\\\n]|\\.)*)"')
_TOKEN = re.compile(
    rf"""\s*(?: (?P<comment>\#[^\r\n]*) | (?P<domain>domain\s*"[^"\n]*") | \Z
    | (?P<field>(?P<keyword>msg(?:ctxt|id_plural|id|str(?:\[[0-9]+\])?))
                (?:\s*{_STRING.pattern})+))""",
    re.VERBOSE,
)
_KEYWORDS = re.compile(r"(msgctxt )?msgid (msgstr|msgid_plural( msgstr\[[0-9]+\])+)")
_ROW = re.compile(rf".{{1,{WIDTH - 2}}}$|.{{0,{WIDTH - 3}}} |[^ ]+ ?")
_ESCAPE = re.compile(r"((?:\\(?:[0-7]{1,3}|x[0-9a-fA-F]{1,2}|a))+)|\\.")


class Span(NamedTuple):
    start: int
    end: int
    text: str


@dataclass
class Entry:
    comments: list[Span] = field(default_factory=list)
    fields: dict[str, Span] = field(default_factory=dict)

    def __getitem__(self, keyword: str) -> str:
        return self.fields[keyword].text if keyword in self.fields else ""

    @property
    def forms(self) -> list[Span]:
        return [span for keyword, span in self.fields.items() if keyword.startswith("msgstr")]

    @property
    def flag_lines(self) -> list[Span]:
        return [comment for comment in self.comments if comment.text.startswith("#,")]

    @property
    def flags(self) -> list[str]:
        return [flag for line in self.flag_lines for flag in re.findall(r"[^,\s]+", line.text[2:])]

    @property
    def is_header(self) -> bool:
        return not self["msgid"] and "msgctxt" not in self.fields

    @property
    def extracted_comment(self) -> str:
        return "\n".join(line.text[3:] for line in self.comments if line.text.startswith("#."))

    def made_fuzzy(self) -> list[Edit]:
        if "fuzzy" in self.flags:
            return []
        if self.flag_lines:  # gettext heeds only the last
            at = self.flag_lines[-1].start + 2
            return [Edit(at, at, " fuzzy," if self.flags else " fuzzy")]
        previous = (comment for comment in self.comments if comment.text.startswith("#|"))
        at = min([*previous, *self.fields.values()]).start
        return [Edit(at, at, "#, fuzzy\n")]


def _unescape(text: str, encoding: str) -> str:
    def character(match: re.Match[str]) -> str:
        if not match[1]:
            return polib.unescape(match[0])
        data = match[1].encode().decode("unicode_escape").encode("latin-1", "replace")
        return data.decode(encoding, "replace")

    return _ESCAPE.sub(character, text)


def _mistake(name: str, text: str, at: int, cause: str) -> UserError:
    line = text.count("\n", 0, len(text) - len(text[at:].lstrip())) + 1
    return UserError(f"{name}, line {line:,}: {cause}. Check it with `msgfmt --check`.")


def read_entries(name: str, original: Original) -> Iterator[Entry]:
    """Obsolete entries are passed over."""
    text, at, entry = original.text, 0, Entry()
    while token := _TOKEN.match(text, at):
        keyword = token["keyword"] or ""
        goes_on = keyword.startswith("msgstr") or (keyword and not entry.forms)
        if entry.fields and not goes_on and (entry.forms or not token["comment"]):
            if not _KEYWORDS.fullmatch(" ".join(entry.fields)):
                raise _mistake(name, text, min(entry.fields.values()).start, "an incomplete entry")
            yield entry
            entry = Entry()
        if keyword in entry.fields:
            raise _mistake(name, text, at, f"a second {keyword} in one entry")
        if keyword:
            value = _unescape("".join(_STRING.findall(token["field"])), original.encoding)
            entry.fields[keyword] = Span(*token.span("field"), value)
        elif not token.lastgroup:
            return
        elif token["domain"] or token["comment"].startswith("#~"):
            entry = Entry()
        else:
            entry.comments.append(Span(*token.span("comment"), token["comment"]))
        at = token.end()
    raise _mistake(name, text, at, "neither a comment, a keyword nor a quoted string")


def is_wrapped(text: str) -> bool:
    """Whether the catalogue breaks its long strings, as gettext does unless told not to."""
    long = re.findall(rf'(?m)^msgid "(?=.* .).{{{WIDTH},}}', text)
    return len(long) <= len(re.findall(r'(?m)^msgid ""\s*".*[^n]"\s*"', text))


def written(keyword: str, value: str, wraps: bool = True) -> str:
    """A field as gettext lays it out."""
    lines = [
        re.sub(r"[\0-\x1f]", lambda control: f"\\{ord(control[0]):03o}", polib.escape(line))
        for line in re.findall(r"[^\n]*\n|[^\n]+", value)
    ]
    whole = f'{keyword} "{"".join(lines)}"'
    if not lines[1:] and (len(whole) <= WIDTH or not wraps):
        return whole
    if wraps:
        lines = [part for line in lines for part in _ROW.findall(line)]
    return "\n".join([f'{keyword} ""', *(f'"{line}"' for line in lines)])
