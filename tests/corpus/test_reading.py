import bz2
import gzip
import lzma
import zipfile
from pathlib import Path

import pytest
from xopen import xopen

from mtsteps.corpus import streams
from mtsteps.corpus.locations import expand, pair_up
from mtsteps.corpus.reading import as_pairs, as_set
from mtsteps.errors import UserError
from mtsteps.languages import Languages
from tests.corpus.files import DE_EN, ENGLISH, GERMAN, parts, read

pytestmark = pytest.mark.usefixtures("here")

PAIRS = [("Grüße", "Greetings"), ("NA", "null")]
TSV = "Grüße\tGreetings\nNA\tnull\n"


@pytest.mark.parametrize(
    "files",
    [
        {"a.tsv": TSV},
        {"a.TSV": TSV.replace("\n", "\r\n").encode("utf-8-sig")},
        {"a.txt": TSV.encode("utf-16")},
        {"a.tsv.gz": gzip.compress(TSV.encode())},
        {"a.tsv.xz": lzma.compress(TSV.encode())},
        {"a.tsv.bz2": bz2.compress(TSV.encode())},
        {"a.tsv": "My corpus\n\nid\tEN-US\tdeu\n1\tGreetings\tGrüße\n\t\t\n2\tnull\tNA"},
        {"a.tsv": '"Grüße"\t"Greetings"\n"NA"\t"null"\n'},
        {"a.de-en": TSV.replace("\t", " ||| ")},
        {"a.tsv": "Source\tTarget\n" + TSV},
        {"a.de": "Grüße\nNA", "a.en": "Greetings\nnull\n\n"},
    ],
)
def test_files_as_people_save_them(files):
    assert read(files) == PAIRS


def test_cells_are_literal_text():
    assert read({"a.tsv": '"Ja"\t"Say ""yes"""\nNein\tNo'})[0] == ('"Ja"', 'Say "yes"')
    assert read({"a.tsv": '"Ja\t"Yes\n007\t007"\n'}) == [('"Ja', '"Yes'), ("007", '007"')]


@pytest.mark.parametrize("inner", ["\r", "\u2028", "\x85", "\f", "\t"])
def test_only_line_feeds_end_a_line(inner):
    files = {"a.de": f"a{inner}b\nc\n", "a.en": "x\ny\n"}
    assert read(files) == [("a b", "x"), ("c", "y")]
    assert as_set(parts(files), DE_EN).sources == [f"a{inner}b", "c"]


def test_encoding_can_be_given():
    assert read({"a.tsv": TSV.encode("cp1252")}, encoding="cp1252") == PAIRS


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"a.de": "a\nb\nc\n", "a.en": "x\n"}, "a.de has 3 lines but a.en has 1"),
        ({"a.en": "x\n", "a.de": "a\n"}, "Swap the files"),
        ({"a.tsv.gz": gzip.compress(TSV.encode() * 99)[:40]}, "a.tsv.gz cannot be read"),
        ({"a.tsv": TSV.encode("cp1252")}, "line 1: not UTF-8.*set `encoding`"),
        ({"a.po": 'msgid "a"\nnonsense\n'}, r"a.po: .*line 2"),
        ({"a.tsv": TSV.replace("\n", "\r") * 2}, "CR alone"),
        ({"a.zip": "no zip"}, "a.zip cannot be read"),
        ({"a.text": "a"}, "no format that holds two"),
    ],
)
def test_bad_files_are_explained(files, message):
    with pytest.raises(UserError, match=message):
        read(files)


PO = r"""
msgid ""
msgstr "Language: de_DE\nContent-Type: text/plain; charset=ISO-8859-1\n"

msgid "Two\nlines"
msgstr "Zwei\tZeilen"

msgid "door"
msgid_plural "doors"
msgstr[0] "Tür"
msgstr[1] "Türen"

#, fuzzy
msgid "unsure"
msgstr "unsicher"

msgid "untranslated"
msgstr ""

#~ msgid "old"
#~ msgstr "alt"
""".encode("latin-1")


def test_catalogues_are_read_in_either_direction():
    expected = [("Zwei Zeilen", "Two lines"), ("Tür", "door"), ("Türen", "doors")]
    assert read({"a.po": PO}) == expected
    assert read({"a.po.gz": gzip.compress(PO)}, Languages("en", "de")) == [
        p[::-1] for p in expected
    ]
    with pytest.raises(UserError, match=r"no `fr`\. Its languages are: de-DE"):
        read({"a.po": PO}, Languages("en", "fr"))


def test_archive_members():
    with zipfile.ZipFile("all.zip", "w") as archive:
        archive.writestr("x/a.tsv", TSV)
        archive.writestr("README", "hello")
    content = Path("all.zip").read_bytes()
    assert read({"all.zip": content}, member="x/*.tsv") == PAIRS
    with pytest.raises(UserError, match="Choose with `member`"):
        read({"all.zip": content})


def test_globs_pair_files_by_what_the_star_matches(caplog):
    for name in ("de[1]/a.txt", "de[1]/b.txt", "en/b.en.txt", "en/c.en.txt"):
        Path(name).parent.mkdir(exist_ok=True)
        Path(name).touch()
    sides = [expand("de[1]/*.txt"), expand("en/*.en.txt")]
    assert pair_up(sides, str, may_skip=True) == {"b": [Path("de[1]/b.txt"), Path("en/b.en.txt")]}
    assert "a.txt, en/c.en.txt" in caplog.text
    with pytest.raises(UserError, match="No partner"):
        pair_up(sides, str, may_skip=False)


def test_zstandard():
    with xopen("packed.zst", "wt", encoding="utf-8", threads=0) as file:
        file.write(TSV)
    assert read({"a.tsv.zst": Path("packed.zst").read_bytes()}) == PAIRS


def test_a_zip_with_a_file_per_language():
    with zipfile.ZipFile("opus.zip", "w") as archive:
        for name, text in {"README": "", "c.de-en.en": "dog", "c.de-en.de": "Hund"}.items():
            archive.writestr(name, text)
    assert read({"opus.zip": Path("opus.zip").read_bytes()}) == [("Hund", "dog")]


def test_swapped_files_are_known_by_their_text():
    german, english = "\n".join(GERMAN), "\n".join(ENGLISH)
    assert len(read({"one": german, "two": english})) == len(GERMAN)
    with pytest.raises(UserError, match=r"one is given as `de`.*other way round"):
        read({"one": english, "two": german})
    with pytest.raises(UserError, match="other way round"):  # one language is enough to tell
        read({"one": english, "two": "Tēriņtš! Ma ūob Līvõmōld.\n" * 3}, Languages("liv", "en"))


def test_broken_lines_cost_only_their_own_pairs():
    files = {"a.de": "schön\ngrün\n".encode() + b"T\xfcr\nJa", "a.en": "nice\ngreen\ndoor\nYes"}
    broken = []
    pairs = [pair[:2] for pair in as_pairs(parts(files), DE_EN, broken)]
    assert pairs == [("schön", "nice"), ("grün", "green"), ("Ja", "Yes")]
    assert [pair[:2] for pair, _ in broken] == [("T?r", "door")]
    with pytest.raises(UserError, match=r"a\.de, pair 3"):  # but a set is never filtered
        as_set(parts(files), DE_EN)


def test_limits(monkeypatch):
    monkeypatch.setattr(streams, "ALWAYS_ALLOWED", 1000)
    with pytest.raises(UserError, match="unpacks to over 200 times"):
        read({"a.tsv.gz": gzip.compress(b"a\tb\n" * 10**6)})
    monkeypatch.setattr(streams, "LONGEST_LINE", 100)
    with pytest.raises(UserError, match="line 2: over 100 characters"):
        read({"a.tsv": "a\tb\n" + "c" * 200})


def test_members_are_paired_by_name():
    with zipfile.ZipFile("a.zip", "w") as archive:
        for name in ("a.de", "b.de", "b.en", "c.en"):
            archive.writestr(name, name)
    with pytest.raises(UserError, match="No partner"):
        read({"a.zip": None})
