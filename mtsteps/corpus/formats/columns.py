"""Finding a table's source and target columns."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice, permutations
from statistics import mode
from typing import NamedTuple

import numpy as np

from mtsteps.corpus.formats.segment import Segment
from mtsteps.corpus.streams import Input
from mtsteps.errors import UserError, located, suggest
from mtsteps.languages import (
    Languages,
    base_language,
    choose_labels,
    closeness,
    code_of_name,
    label_code,
    names_of,
)
from mtsteps.text.characters import has_letters
from mtsteps.text.identification import likeliest

Row = Sequence[str]

SAMPLE, HEADER_WITHIN = 300, 20  # rows
ROLES = (
    {"source", "src", "original", "msgid", "term", "source term"},
    {"target", "tgt", "trg", "translation", "msgstr", "target term"},
)
_FILLER = re.compile(r"\b(?:text|sentence|segment|lang|language)\b|[()\[\]:]")
_NOT_PROSE = re.compile(r"\w+://\S+|[^\s_/.]*[_/.][\w/.-]*\w|[A-Za-z]*\d+")  # URLs, keys and ids


class Header(NamedTuple):
    rows: int  # those up to and with the header
    columns: list[int]
    names_languages: bool


def _words(cell: str) -> list[str]:
    return _FILLER.sub(" ", cell.casefold().replace("_", " ")).split()


def _label(cell: str, languages: Languages, names: Sequence[set[str]]) -> str:
    """The language that a header's cell names, as a code; or else the cell."""
    words = _words(cell)
    for language, known in zip(languages, names, strict=True):
        if not known.isdisjoint([cell.strip().casefold(), " ".join(words)]):
            return language
        if words and words[0] in known and "(" in cell:  # as in Portuguese (Brazil)
            return f"{base_language(language)}-x-{re.sub('[^a-z]', '', words[-1])[:8]}"
    words = [word for word in words if not any(word in roles for roles in ROLES)]  # source (de)
    return label_code("-".join(words)) if len(cell) < 30 else cell


def _other_languages(row: Row, labels: Sequence[str]) -> set[str]:
    """The languages that a row plainly names: by their standard codes, or their English names."""
    codes = {
        label
        for cell, label in zip(row, labels, strict=True)
        if label.lower() == cell.strip().lower()
    }
    found = {code for code in codes if re.fullmatch("[a-z]{2}(-[A-Z].+)?", code)} - {"id"}
    return found | set(filter(None, map(code_of_name, row)))


def _by_header(head: Sequence[Row], languages: Languages) -> Header | None:
    """Rows above a header are a title, so they fill no two of its columns."""
    names = [names_of(language, ["en", *languages]) for language in languages]
    for number, row in enumerate(head[:HEADER_WITHIN]):
        labels = [_label(cell, languages, names) for cell in row]
        named = [{label for label in labels if closeness(label, code)} for code in languages]
        roles = [
            [i for i, cell in enumerate(row) if " ".join(_words(cell)) in role] for role in ROLES
        ]
        is_first = not any(sum(map(bool, above)) > 1 for above in head[:number])
        others = _other_languages(row, labels) if is_first and any(named) else set()
        present = named[0] | named[1] | others
        if len(present) > 1 and (is_first or all(named)):
            chosen = choose_labels(present, languages)
            header = Header(number + 1, [labels.index(label) for label in chosen], True)
        elif all(roles):  # of `source_lang` and `source_text`, the one with more text
            size = [
                sum(len(r[i]) for r in head[number + 1 :] if i < len(r)) for i in range(len(row))
            ]
            header = Header(
                number + 1, [max(found, key=size.__getitem__) for found in roles], False
            )
        else:
            continue
        last = max(header.columns)
        filled = sum(len(r) > last and all(r[i] for i in header.columns) for r in head[:number])
        if not filled or (len(row) > 2 and filled < 4):  # above a wide table, `Client: | Acme`
            return header
    return None


def _by_setting(head: Sequence[Row], wanted: Sequence[int | str]) -> tuple[int, list[int]]:
    names = {column.casefold() for column in wanted if isinstance(column, str)}
    width = max(map(len, head))
    if max(column if isinstance(column, int) else 0 for column in wanted) > width:
        raise UserError(f"It has only {width} columns.")
    for number, row in enumerate(head[:HEADER_WITHIN]):
        cells = [cell.strip().casefold() for cell in row]
        if names <= set(cells):
            columns = [c - 1 if isinstance(c, int) else cells.index(c.casefold()) for c in wanted]
            return (number + 1 if names else 0), columns
    header = max(head[:HEADER_WITHIN], key=len)
    missing = min(names - {cell.strip().casefold() for cell in header})
    raise UserError(f"It has no column `{missing}`. {suggest(missing, header)}")


def _is_prose(cells: Sequence[str]) -> bool:
    texts = [cell for cell in cells if has_letters(cell) and not _NOT_PROSE.fullmatch(cell)]
    return len(texts) > len(cells) / 4 and len(set(texts)) > len(texts) / 10


def _by_language(head: Sequence[Row], languages: Languages) -> list[int]:
    """The two columns of prose that are in the languages, and whose lengths go together."""
    table = [[row[i] if i < len(row) else "" for row in head] for i in range(max(map(len, head)))]
    filled = [i for i, cells in enumerate(table) if any(cells)]
    prose = filled if len(filled) == 2 else [i for i in filled if _is_prose(table[i])]
    found = {i: likeliest(table[i]) or "" for i in prose}

    def fit(pair: tuple[int, ...]) -> int:
        return sum(bool(closeness(found[i], code)) for i, code in zip(pair, languages, strict=True))

    def likeness(pair: tuple[int, ...]) -> float:
        first, second = (np.log1p([len(cell) for cell in table[i]]) for i in pair)
        return -float(np.var(first - second) / (np.var(first) + np.var(second) + 1e-9))

    ranked = sorted(
        permutations(prose, 2), key=lambda pair: (-fit(pair), -round(likeness(pair), 6))
    )
    if not ranked or (len(prose) > 2 and not fit(ranked[0])):
        raise UserError(
            f"Cannot tell which columns are `{languages.source}` and `{languages.target}`. "
            "Put the language codes in a header row, or set `columns`."
        )
    return list(ranked[0])


def _in_order(head: Sequence[Row], header: Header, languages: Languages) -> list[int]:
    """A file's `source` need not be ours."""
    rows = [row for row in head[header.rows :] if len(row) > max(header.columns)]
    if header.names_languages or not rows:
        return header.columns
    pairs = [[row[i] for i in header.columns] for row in rows]
    is_swapped = (
        all(any(side) for side in zip(*pairs, strict=True)) and _by_language(pairs, languages)[0]
    )
    return header.columns[::-1] if is_swapped else header.columns


def has_header(head: Sequence[Row], languages: Languages) -> bool:
    try:
        return _by_header(head, languages) is not None
    except UserError:
        return False


def find_columns(file: Input, head: Sequence[Row], languages: Languages) -> tuple[int, list[int]]:
    """From a table's first rows: how many come before the pairs, and the pairs' columns."""
    title = next((i for i, row in enumerate(head) if sum(map(bool, row)) > 1), 0)
    with located(file.name):
        if not file.settings.columns:
            if header := _by_header(head, languages):
                return header.rows, _in_order(head, header, languages)
            return title, _by_language(head[title:], languages)
        skipped, columns = _by_setting(head, file.settings.columns)
    try:  # columns given by number may have a header all the same
        return skipped or (_by_header(head, languages) or [title])[0], columns
    except UserError:
        return title + 1, columns


def table_segments(file: Input, rows: Iterable[Row], languages: Languages) -> Iterator[Segment]:
    rows = (row for row in rows if any(map(str.strip, row)))
    head = list(islice(rows, SAMPLE))
    if not head:
        return
    skipped, (source, *targets) = find_columns(file, head, languages)
    width = max(source, *targets) + 1
    usual = len(head[skipped - 1]) if skipped else 0
    usual = usual if usual >= width else max(width, mode(map(len, head)))
    for row in chain(head[skipped:], rows):
        if len(row) > usual and any(map(str.strip, row[usual:])):
            yield Segment(row[0], (" ".join(row[1:]),), "extra_cells")
            continue
        cells = row if len(row) >= width else [*row, *[""] * width]
        yield Segment(cells[source], tuple([cells[column] for column in targets]))
