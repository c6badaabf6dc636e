"""A catalogue's header, made valid for the language that it is filled with."""

import re
from collections.abc import Sequence

from mtsteps.corpus.streams import Input
from mtsteps.errors import UserError
from mtsteps.filling.editing import Edit, check_languages, names_language
from mtsteps.filling.plurals import parse_plurals, usual_plurals
from mtsteps.filling.po_entries import Entry, written
from mtsteps.languages import Languages

_UNSET = re.compile(r"|LL|YEAR-MO-DA.*|FULL NAME <.*|.*<LL@li\.org>|ENCODING|.*INTEGER.*")


class Header:
    def __init__(self, file: Input, entries: Sequence[Entry], languages: Languages) -> None:
        self._entry = next((entry for entry in entries if entry.is_header), None)
        self._text = self._entry["msgstr"] if self._entry else ""
        self._start = min([*entries[0].comments, *entries[0].fields.values()]).start
        self.is_template = file.suffix == ".pot" or "=CHARSET" in self._text or not self._text
        if self.is_template and names_language(self["Language"], languages.source):
            self["Language"] = ""
        check_languages(file, (self["X-Source-Language"], self["Language"]), languages)
        self._default("Language", languages.target.replace("-", "_"))
        plural = [entry for entry in entries if "msgid_plural" in entry.fields]
        in_use = {len(entry.forms) for entry in plural if all(form.text for form in entry.forms)}
        if (plural or self.is_template) and not self["Plural-Forms"]:
            self["Plural-Forms"] = usual_plurals(languages.target, in_use)
        self.plurals = parse_plurals(self["Plural-Forms"])
        if plural and not self.plurals:
            raise UserError(
                f"{file.name}: the header's `Plural-Forms: {self['Plural-Forms']}` is not a valid "
                "rule. Correct it, or delete it to get the language's usual one."
            )
        if self.is_template:
            self._complete()

    def _line(self, name: str) -> re.Match[str] | None:
        return re.search(rf"(?mi)^{name}:(.*)", self._text)

    def __getitem__(self, name: str) -> str:
        """A field's value, unless it is a template's blank."""
        value = line[1].strip() if (line := self._line(name)) else ""
        return "" if _UNSET.fullmatch(value) else value

    def __setitem__(self, name: str, value: str) -> None:
        if line := self._line(name):
            self._text = f"{self._text[: line.start(1)]} {value}{self._text[line.end() :]}"
        else:
            self._text = (self._text.removesuffix("\n") + f"\n{name}: {value}\n").lstrip("\n")

    def _default(self, name: str, value: str) -> None:
        if value and not self[name]:
            self[name] = value

    def _complete(self) -> None:
        """With the values of `msginit --no-translator`, so that the output does not vary."""
        self._default("PO-Revision-Date", self["POT-Creation-Date"])
        self._default("Last-Translator", "Automatically generated")
        self._default("Language-Team", "none")
        self._default("MIME-Version", "1.0")
        self._default("Content-Transfer-Encoding", "8bit")

    def edits(self, charset: str) -> list[Edit]:
        if f"charset={charset}".lower() not in self["Content-Type"].lower():
            self["Content-Type"] = f"text/plain; charset={charset}"
        field = written("msgstr", self._text, wraps=False)
        if not self._entry:
            return [Edit(self._start, self._start, f'msgid ""\n{field}\n\n')]
        old = self._entry.forms[0]
        edits = [Edit(old.start, old.end, field)] if old.text != self._text else []
        if self.is_template and self._entry.flags == ["fuzzy"]:
            line, spans = self._entry.flag_lines[0], self._entry.fields.values()
            following = min(span for span in [*self._entry.comments, *spans] if span > line)
            edits.append(Edit(line.start, following.start, ""))
        return edits
