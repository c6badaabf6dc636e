"""A file per language, whose lines correspond."""

from collections.abc import Iterator, Sequence
from itertools import chain, zip_longest

from mtsteps.corpus.formats.segment import Segment
from mtsteps.corpus.streams import Input
from mtsteps.errors import UserError


def read_parallel(files: Sequence[Input]) -> Iterator[Segment]:
    rows = zip_longest(*(file.lines() for file in files))
    for number, row in enumerate(rows):
        if None not in row:
            yield Segment(row[0], row[1:])
            continue
        counts, has_text = [number] * len(files), False
        for rest in chain([row], rows):
            counts = [count + (line is not None) for count, line in zip(counts, rest, strict=True)]
            has_text |= any(line and line.strip() for line in rest)
        if has_text:  # blank lines at the end of one file are no mismatch
            other = next(i for i, count in enumerate(counts) if count != counts[0])
            raise UserError(
                f"{files[0].name} has {counts[0]:,} lines but {files[other].name} has "
                f"{counts[other]:,}.\n"
                "If these are documents and not sentence pairs, add `align: true`."
            )
