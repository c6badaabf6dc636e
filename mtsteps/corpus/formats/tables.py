"""Tables: delimited text and spreadsheets."""

import csv
import io
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from itertools import chain, islice
from typing import Any

from mtsteps.corpus.formats.columns import SAMPLE, has_header, table_segments
from mtsteps.corpus.formats.segment import Segment
from mtsteps.corpus.streams import LONGEST_LINE, Input, unpacking
from mtsteps.errors import UserError
from mtsteps.languages import Languages
from mtsteps.progress import log
from mtsteps.text.characters import has_letters

_QUOTED = re.compile(r'"(?:[^"]|"")*+"')


def _commonest(
    separators: Iterable[str], split: Callable[[str], Iterable[list[str]]]
) -> str | None:
    """The separator that gives the most rows one and the same number of cells."""

    def regularity(separator: str) -> float:
        widths = [len(row) for row in split(separator) if row]
        return max(Counter(n for n in widths if n > 1).values(), default=0) / max(len(widths), 1)

    best = max(separators, key=regularity)
    return best if regularity(best) else None


def read_delimited(file: Input, languages: Languages) -> Iterator[Segment]:
    """Tabs, or `a ||| b`. Quotes are text, unless a spreadsheet has plainly put them there."""
    lines = file.lines()
    head = list(islice(filter(str.strip, lines), SAMPLE))
    separator = _commonest(["\t", "|||"], lambda separator: (s.split(separator) for s in head))
    if head and (not separator or 2 * sum(separator in line for line in head) < len(head)):
        raise UserError(
            f"{file.name} is in no format that holds two languages: its lines have neither tabs "
            "nor `|||`. Name a comma-separated file .csv, and give a file per language as "
            "`source` and `target`."
        )
    if len(head) == 1 and head[0].count("\r") > 1:
        raise UserError(f"{file.name} ends its lines with CR alone. Save it with LF or CRLF.")
    cells = [cell for line in head for cell in line.split(separator) if has_letters(cell)]
    all_quoted = len(head) > 1 and all(map(_QUOTED.fullmatch, cells))

    def row(line: str) -> list[str]:
        cells = line.split(separator)
        if all_quoted or '""' in line:
            for i, cell in enumerate(cells):
                if (all_quoted or '""' in cell[1:-1]) and _QUOTED.fullmatch(cell):
                    cells[i] = cell[1:-1].replace('""', '"')
        return cells

    return table_segments(file, map(row, chain(head, lines)), languages)


def read_csv(file: Input, languages: Languages) -> Iterator[Segment]:
    text = file.text()
    csv.field_size_limit(LONGEST_LINE)

    def first_rows(separator: str) -> Iterable[list[str]]:
        return islice(csv.reader(io.StringIO(text[:200_000], ""), delimiter=separator), SAMPLE)

    separator = _commonest("\t;,|", first_rows) or ","
    reader = csv.reader(
        io.StringIO(text, ""), delimiter=separator, strict=True, skipinitialspace=True
    )

    def rows() -> Iterator[list[str]]:
        start = 1
        try:
            for row in reader:
                start = reader.line_num + 1
                yield row
        except csv.Error as error:
            raise UserError(
                f"{file.name}, line {start:,}: {error}. In CSV, a cell that starts with a quote "
                "must end with one, and quotes within it are doubled."
            ) from None

    return table_segments(file, rows(), languages)


def cell_text(value: Any) -> str:
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    return "" if value is None else str(value)


def read_spreadsheet(file: Input, languages: Languages) -> Iterator[Segment]:
    """The sheets whose header names the two languages or, if there are none, all."""
    from python_calamine import CalamineWorkbook

    data = io.BytesIO(file.bytes()) if file.suffix == ".xls" else file.zipped()
    with unpacking(file.name):
        book = CalamineWorkbook.from_filelike(data)
        sheets = {
            n: book.get_sheet_by_name(n, load_merged_cells=False).to_python(skip_empty_area=False)
            for n in book.sheet_names
        }
    tables = {
        name: [list(map(cell_text, row)) for row in rows] for name, rows in sheets.items() if rows
    }
    headed = [
        name
        for name, rows in tables.items()
        if has_header([r for r in rows[:SAMPLE] if any(r)], languages)
    ]
    if left_out := [name for name in tables if headed and name not in headed]:
        log.warning(
            f"{file.name}: no header names the two languages in {', '.join(left_out)}: left out"
        )
    for name in headed or tables:
        yield from table_segments(
            file._replace(name=f"{file.name}, sheet {name}"), tables[name], languages
        )
