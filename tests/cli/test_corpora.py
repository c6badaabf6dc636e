import gzip
import hashlib
import http.server
import importlib.util
import os
import threading
from functools import partial

import pytest
from translate.storage import tmx as toolkit_tmx

from mtsteps.files import read_lines
from tests import toy
from tests.corpus.files import ENGLISH, GERMAN, ROWS
from tests.corpus.test_markup import tmx
from tests.workflow.running import mtsteps, run

LANGUAGES = "-s", "de", "-t", "en"
TSV = "".join(f"{source}\t{target}\n" for source, target in ROWS)


def test_extract_aligns_folders_of_documents(here):
    for language, sentences in (("de", GERMAN), ("en", ENGLISH)):
        (here / language).mkdir()
        (here / language / "a.html").write_text(f"<p>{' '.join(sentences)}</p>")
    assert mtsteps(here, "extract", "de/*.html", "en/*.html", *LANGUAGES).stdout == TSV


def test_a_fault_late_in_a_file_leaves_no_output(here):
    (here / "a.de").write_text("a\n" * 500)
    (here / "a.en").write_text("b\n" * 499)
    (here / "out").write_text("mine")
    done = mtsteps(here, "extract", "a.de", "a.en", *LANGUAGES, "-o", "out", check=False)
    assert "500 lines but a.en has 499" in done.stderr
    assert (here / "out").read_text() == "mine"


def test_clean_with_a_users_rule(here):
    (here / "mine.py").write_text("def chairs(source, target):\n    return 'chairs' in target\n")
    options = "--rule", "mine:chairs", "--removed", "removed.tsv", "--skip", "empty"
    done = mtsteps(
        here, "clean", "-", *LANGUAGES, *options, text_in=(TSV + "Ja\t\nOK\tok\n").encode()
    )
    assert done.stdout.splitlines() == ["\t".join(ROWS[0]), "\t".join(ROWS[2]), "Ja\t"]
    assert [line.split("\t")[0] for line in read_lines(here / "removed.tsv")] == [
        "mine:chairs",
        "untranslated",
    ]


def test_scores_are_given_for_every_pair(here):
    toy.write_tsv("a.tsv", [*ROWS, (GERMAN[0], GERMAN[0])])
    lines = mtsteps(here, "clean", "a.tsv", *LANGUAGES, "--scores").stdout.splitlines()
    *good, copy = (float(line.split("\t")[2]) for line in lines)
    assert len(good) == 3
    assert copy < min(good)


def test_cleaning_stops_where_nothing_is_left(here):
    toy.write_tsv("a.tsv", zip(GERMAN, GERMAN, strict=True))
    assert (
        "`untranslated` removed 3"
        in mtsteps(here, "clean", "a.tsv", *LANGUAGES, check=False).stderr
    )


def test_a_cleaned_memory_keeps_its_units(here):
    tagged = {
        "de": 'Ein <ph x="1">&lt;br></ph> Hund',
        "en": 'A <ph x="1">&lt;br></ph> dog',
        "fr": "Un chien",
    }
    (here / "a.tmx").write_text(
        tmx(tagged, {"de": "allein"}, tagged, {"de": "schÃ¶n", "en": "nice"})
    )
    mtsteps(here, "clean", "a.tmx", *LANGUAGES, "--format", "tmx", "-o", "a.tmx")
    body = tmx(tagged, {"de": "allein"}, {"de": "schön", "en": "nice"}).removeprefix("<tmx>")
    assert "".join(body.split()).replace("br>", "br&gt;") in "".join(
        (here / "a.tmx").read_text().split()
    )


def test_any_corpus_can_become_a_memory(here):
    toy.write_tsv("a.tsv", [("a < b & c\x07", "x > y")])
    output = mtsteps(here, "extract", "a.tsv", *LANGUAGES, "--format", "tmx").stdout
    units = toolkit_tmx.tmxfile.parsestring(output.encode()).units
    assert [(unit.source, unit.target) for unit in units] == [("a < b & c", "x > y")]


@pytest.fixture
def server(here, monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    handler = partial(http.server.SimpleHTTPRequestHandler, directory=here)
    with http.server.HTTPServer(("127.0.0.1", 0), handler) as running:
        threading.Thread(target=running.serve_forever, daemon=True).start()
        yield f"127.0.0.1:{running.server_port}"
        running.shutdown()


def test_urls_and_sacrebleus_sets(here, server, monkeypatch):
    (here / "a.tsv.gz").write_bytes(gzip.compress(TSV.encode()))
    sha256 = hashlib.sha256((here / "a.tsv.gz").read_bytes()).hexdigest()
    url = f"http://me:s3cr3t@{server}/a.tsv.gz?key=s3cr3t"
    assert (
        "has the sha256"
        in mtsteps(here, "extract", url, *LANGUAGES, "--sha256", "0", check=False).stderr
    )
    missing = mtsteps(
        here, "extract", url.replace("a.tsv", "b"), *LANGUAGES, "--sha256", "0", check=False
    )
    assert "answers 404" in missing.stderr

    monkeypatch.setenv("SACREBLEU", str(here))  # its cache, as if it had downloaded the set
    (here / "wmt14").mkdir()
    for field in ("src", "ref", "docid", "genre", "origlang"):
        (here / f"wmt14/wmt14.de-en.{field}").write_text(f"{field}\n")
    config = {"source": "de", "target": "en", "systems": {}, "test": {"news": "wmt14"}}
    done = run(here, config | {"train": {"web": {"file": url, "sha256": sha256}}})
    assert (here / "results/corpora/web.tsv").read_text() == TSV
    assert (here / "results/sets/news.en").read_text() == "ref\n"
    shown = [path.read_text() for path in (here / "results").rglob("*.*") if path.is_file()]
    assert "s3cr3t" not in "".join([done.stderr, missing.stderr, *shown])


@pytest.mark.skipif(
    not os.getenv("MTSTEPS_TEST_INDEX") or not importlib.util.find_spec("sentence_transformers"),
    reason="needs the embeddings extra and a model hub",
)
def test_an_encoder_tells_translations_where_the_corpus_is_too_small_to(here):
    toy.write_tsv("a.tsv", [*ROWS, ("Der Zug fährt am Abend ab.", "My cat likes fresh fish.")])
    encoder = "--encoder", "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
    plain, helped = (
        [float(line.split("\t")[2]) for line in done.stdout.splitlines()]
        for done in (
            mtsteps(here, "clean", "a.tsv", *LANGUAGES, "--scores", *more) for more in ((), encoder)
        )
    )
    assert min(helped[:3]) - helped[3] > max(0.2, min(plain[:3]) - plain[3])
