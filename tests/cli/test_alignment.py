from pathlib import Path

import pytest

from mtsteps.corpus import tokenised
from mtsteps.corpus.settings import ReadSettings
from mtsteps.corpus.streams import Input
from mtsteps.errors import UserError
from tests.corpus.files import ENGLISH, GERMAN
from tests.workflow.running import mtsteps

BOOKS = "das Haus ||| the house\ndas Buch ||| the book\n\nein ||| \nein Buch ||| a book\n"


def test_align_sentences(here):
    for name, sentences in (("one.de", GERMAN), ("one.en", ENGLISH), ("two.de", GERMAN)):
        (here / name).write_text("\n".join(sentences))
    (here / "one.gold").write_text("[0]:[0]\n[1]:[1]\n[2]:[]\n[]:[2]\n")
    options = "-s", "de", "-t", "en", "--split", "none", "--format", "beads", "--gold", "*.gold"
    done = mtsteps(here, "align-sentences", "*.de", "*.en", *options)
    assert done.stdout.splitlines() == [f"one.de\t[{i}]:[{i}]" for i in range(3)]
    assert "want of a partner: two.de" in done.stderr
    assert "precision 0.667, recall 1.000, F1 0.800" in done.stderr


def test_align_words_traces_saves_and_applies(here):
    (here / "books").write_text(BOOKS)
    options = (
        "--model",
        "ibm1",
        "--no-agreement",
        "--trace",
        "--save",
        "model",
        "--lexicon",
        "words",
    )
    done = mtsteps(here, "align-words", "books", *options)
    assert done.stdout.split("\n") == ["0-0 1-1", "0-0 1-1", "", "", "0-0 1-1", ""]
    # After one iteration of Koehn's (2010) example, in figure 4.4.
    assert "das\tthe\t0.5000\t0.5000" in done.stderr.partition("iteration 2")[0]
    assert "\nBuch\tbook\t0.8" in (here / "words").read_text()
    (here / "de").write_text("Buch das")
    (here / "en").write_text("the book")
    assert mtsteps(here, "align-words", "de", "en", "--load", "model").stdout == "0-1 1-0\n"


def read(*texts):
    files = [Input(Path(str(n)), str(n), ReadSettings()) for n in range(len(texts))]
    for file, text in zip(files, texts, strict=True):
        file.path.write_bytes(text.encode())
    bitext, words = tokenised.read_tokenised(files, 1)
    return [
        [" ".join(w[i] for i in s.row(n)) for n in range(s.size)]
        for s, w in zip(bitext, words, strict=True)
    ]


def test_tokenised_text(here, monkeypatch):
    monkeypatch.setattr(tokenised, "BLOCK", 5)
    expected = [["a für", "", "b\xa0c"], ["x", "y", ""]]
    assert read("\ufeffa  für\r\n\r\nb\xa0c", "x\ny\n\n") == expected
    assert read("a für ||| x\n||| y\nb\xa0c |||") == expected
    with pytest.raises(UserError, match="line 2: a line must have one"):
        read("a ||| b\nc\n")
    with pytest.raises(UserError, match="0 has 2 lines but 1 has 1"):
        read("a\nb\n", "c\n")
