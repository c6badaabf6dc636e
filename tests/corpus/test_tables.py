import csv
import io
import json

import openpyxl
import pyarrow
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from pyarrow import parquet

from mtsteps.errors import UserError
from mtsteps.languages import Languages
from mtsteps.text.characters import squash
from tests.corpus.files import ROWS, read

pytestmark = pytest.mark.usefixtures("here")


def as_csv(rows, delimiter=","):
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter).writerows(rows)
    return text.getvalue()


@pytest.mark.parametrize("delimiter", ",;\t")
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_csv_as_spreadsheets_save_it(delimiter, encoding):
    rows = [
        ["Our texts", "", ""],
        [],
        ["ID", "English", "German"],
        *([1, t, s] for s, t in ROWS),
        [""] * 3,
    ]
    assert read({"a.csv": as_csv(rows, delimiter).encode(encoding)}) == ROWS


@pytest.mark.parametrize(
    "header",
    [
        ("de", "en"),
        ("DE_de", "en-US"),
        ("ger", "eng"),
        ("Deutsch", "Englisch"),
        ("German (Austria)", "text_en"),
    ],
)
def test_headers(header):
    assert read({"a.csv": as_csv([header[::-1], ("a", "b")])}) == [("b", "a")]


def test_without_a_header_columns_are_found_by_language():
    rows = [
        (f"https://a.org/{i}", t, 0.5, f"Checked by the team {i}", s)
        for i, (s, t) in enumerate(ROWS)
    ]
    assert read({"a.csv": as_csv(rows)}) == ROWS
    assert read({"a.csv": as_csv(row[::-1] for row in ROWS)}) == ROWS


def test_columns_can_be_given():
    table = {"a.csv": "x,y,z\naa bb,cc dd,ee ff\n"}
    with pytest.raises(UserError, match="Cannot tell which columns"):
        read(table)
    assert read(table, columns=["Z", "x"]) == [("ee ff", "aa bb")]
    assert read({"a.csv": "de,en\na,b"}, columns="2,1") == [("b", "a")]
    with pytest.raises(UserError, match="no column `zz`"):
        read(table, columns=["zz", "x"])


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"a.csv": "en,fr,it\na,b,c"}, "no `de`. Its languages are: en, fr, it"),
        ({"a.csv": "en,de-AT,de-CH\na,b,c"}, "It has de-AT and de-CH"),
        ({"a.csv": 'de,en\na,b\n"c,d\ne,f'}, "a.csv, line 3"),
        ({"a.jsonl": '{"de": "a", "en": "b"}\n{"de": '}, "a.jsonl, line 2"),
        ({"a.xlsx": "no zip"}, "a.xlsx cannot be read"),
        ({"a.parquet": "PAR1"}, "a.parquet cannot be read"),
    ],
)
def test_faults(files, message):
    with pytest.raises(UserError, match=message):
        read(files)


def test_every_sheet_with_both_languages_is_read():
    book = openpyxl.Workbook()
    book.active.append(["Project manager", "Anna Smith"])
    for rows in ([("Zwei\nZeilen", "Two\tlines"), (7, "007")], [("NA", "null")]):
        sheet = book.create_sheet()
        for row in [("Glossary",), ("German", "English"), *rows]:
            sheet.append((None, *row))
    book.save("a.xlsx")
    assert read({"a.xlsx": None}) == [("Zwei Zeilen", "Two lines"), ("7", "007"), ("NA", "null")]


@pytest.mark.parametrize(
    "record",
    [
        lambda s, t: {"id": 1, "translation": {"en": t, "deu": s}},
        lambda s, t: {"target": t, "source": s},
        lambda s, t: {"output": t, "input": s},
    ],
)
def test_records(record):
    records = [record(*row) for row in ROWS]
    parquet.write_table(pyarrow.Table.from_pylist(records), "a.parquet")
    assert read({"a.jsonl": "\n\n".join(map(json.dumps, records))}) == ROWS
    assert read({"a.json": json.dumps(records, indent=1)}) == ROWS
    assert read({"a.parquet": None}) == ROWS


cells = st.text('ab ,;"\n\t|é京', min_size=1).filter(str.strip)


@settings(max_examples=40, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(st.tuples(cells, cells), min_size=1, max_size=5), st.sampled_from(",;"))
def test_any_text_survives_csv(rows, delimiter):
    content = as_csv([("ja", "fr"), *rows], delimiter).encode("utf-8-sig")
    assert read({"a.csv": content}, Languages("ja", "fr")) == [
        tuple(map(squash, row)) for row in rows
    ]


@pytest.mark.parametrize(
    ("header", "extra"),
    [
        (("source", "origin", "de", "en"), ("europarl", "web")),
        (("source_lang", "target_lang", "source_text", "target_text"), ("de", "en")),
        (("src_url", "trg_url", "de", "en"), ("https://a.org/x", "https://a.org/y")),
        (("source_id", "target_id", "source", "target"), ("1", "2")),
    ],
)
def test_columns_about_the_text_are_not_taken_for_it(header, extra):
    assert read({"a.csv": as_csv([header, *(extra + row for row in ROWS)])}) == ROWS


def test_a_files_source_need_not_be_ours():
    assert read({"a.csv": as_csv([("source", "target"), *(row[::-1] for row in ROWS)])}) == ROWS


@pytest.mark.parametrize(
    "rows", [[*ROWS, ("Deutsch", "English")], [("in", "en"), *ROWS], [("English", "Englisch")]]
)
def test_a_pair_is_not_taken_for_a_header(rows):
    assert len(read({"a.csv": as_csv(rows)})) == len(rows)


def test_a_header_of_other_languages_is_refused():
    with pytest.raises(UserError, match="Its languages are: en, fr"):
        read({"a.csv": "English,French\ndog,chien"})


def test_a_row_with_a_stray_separator_is_left_out():
    assert read({"a.csv": "de,en\nJa, gut,Yes, fine\nNein,No"}) == [("Nein", "No")]


@pytest.mark.parametrize("header", ["Term,Translation", "Source term,Target term"])
def test_a_glossarys_header_is_no_pair(header):
    assert read({"terms.csv": f"{header}\nHund,dog\n"}) == [("Hund", "dog")]
