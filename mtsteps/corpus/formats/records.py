"""Records with named fields: JSON Lines and Parquet."""

import io
import json
from collections.abc import Iterator
from itertools import chain, islice
from typing import Any

from mtsteps.corpus.formats.columns import SAMPLE, find_columns
from mtsteps.corpus.formats.segment import Segment
from mtsteps.corpus.formats.tables import cell_text
from mtsteps.corpus.streams import Input, check_unpacked, unpacking
from mtsteps.errors import UserError
from mtsteps.languages import Languages


def _flat(record: dict[str, Any]) -> dict[str, Any]:
    """Hugging Face nests the languages under `translation`. A list is several references."""
    nested = record.get("translation")
    return record | {"translation": None} | nested if isinstance(nested, dict) else record


def _record_segments(
    file: Input, records: Iterator[dict[str, Any]], languages: Languages
) -> Iterator[Segment]:
    flat = map(_flat, records)
    head = list(islice(flat, SAMPLE))
    keys = list(dict.fromkeys(k for record in head for k, v in record.items() if v is not None))
    if not keys:
        return
    rows = [[cell_text(record.get(key)) for key in keys] for record in head]
    _, columns = find_columns(file, [keys, *rows], languages)
    for record in chain(head, flat):
        source, *cells = (record.get(keys[column]) for column in columns)
        targets = chain.from_iterable(cell if isinstance(cell, list) else [cell] for cell in cells)
        yield Segment(cell_text(source), tuple(map(cell_text, targets)) or ("",))


def _array(file: Input) -> list[dict[str, Any]]:
    try:
        records = json.loads(file.bytes())
    except (ValueError, RecursionError) as error:
        raise UserError(f"{file.name} is not valid JSON: {error}.") from None
    if not all(isinstance(record, dict) for record in records):
        raise UserError(f"{file.name} must be a list of objects, each with the two languages.")
    return records


def read_json_lines(file: Input, languages: Languages) -> Iterator[Segment]:
    def records() -> Iterator[dict[str, Any]]:
        with file.open() as stream:
            is_array = stream.read(64).lstrip(b"\xef\xbb\xbf \t\r\n").startswith(b"[")
        if is_array:
            yield from _array(file)
            return
        for number, line in enumerate(file.lines(), 1):
            try:
                record = json.loads(line) if line.strip() else {}
            except ValueError, RecursionError:
                record = None
            if not isinstance(record, dict):
                raise UserError(
                    f"{file.name}, line {number:,}: not a JSON object. Each line must be one."
                )
            if record:
                yield record

    return _record_segments(file, records(), languages)


def read_parquet(file: Input, languages: Languages) -> Iterator[Segment]:
    from pyarrow import parquet

    def records() -> Iterator[dict[str, Any]]:
        is_plain = file.member is None and file.path.suffix.lower() == ".parquet"
        with unpacking(file.name):
            table = parquet.ParquetFile(file.path if is_plain else io.BytesIO(file.bytes()))
            groups = map(table.metadata.row_group, range(table.num_row_groups))
            check_unpacked(
                file.name, file.path.stat().st_size, sum(g.total_byte_size for g in groups)
            )
            for batch in table.iter_batches(4096):
                yield from batch.to_pylist()

    return _record_segments(file, records(), languages)
