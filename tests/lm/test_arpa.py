import gzip
import json
import math
import subprocess

import pytest

from mtsteps.arrays import ragged
from mtsteps.corpus.settings import ReadSettings
from mtsteps.corpus.streams import Input
from mtsteps.errors import UserError
from mtsteps.lm.arpa import arpa_blocks
from mtsteps.lm.arpa_reading import read_arpa
from mtsteps.lm.automaton import add_automaton, as_ngrams, no_cells, score_text
from mtsteps.lm.kneser_ney import estimate
from mtsteps.source_code import ROOT
from tests.lm.test_kneser_ney import WORDS, log_probability, sentences
from tests.workflow.running import mtsteps

# KenLM's bindings have no build for Python 3.15, so they run in an environment of their own.
KENLM_PYTHON = ROOT / ".venv/kenlm/bin/python"
KENLM_PROGRAM = """
import json, sys
import kenlm

model, lines = kenlm.Model(sys.argv[1]), json.load(sys.stdin)
print(json.dumps([[model.score(line) for line in lines], [line in model for line in lines]]))
"""
requires_kenlm = pytest.mark.skipif(
    not KENLM_PYTHON.exists(),
    reason="needs KenLM, which has no Python 3.15 build: `make kenlm` installs it on Python 3.14",
)

# As SRILM may prune one: `b c` is missing under `a b c`, and `c` backs off with no words after it.
PRUNED = """made by some tool

\\data\\
ngram 1=6
ngram 2=6
ngram 3=2

\\1-grams:
-1.5\t<unk>
-99\t<s>\t-0.4
-0.9\t</s>
-0.6\ta\t-0.3
-0.7\tb\t-0.2
-0.8\tc\t-0.25

\\2-grams:
-0.3\t<s> a\t-0.15
-0.35\ta b\t-0.12
-0.5\tb a\t-0.33
-0.6\ta a
-0.7\tb b
-0.8\ta </s>

\\3-grams:
-0.1\t<s> a b
-0.2\ta b c

\\end\\
"""


def write(path, ngrams, words=WORDS):
    with path.open("wb") as file:
        file.writelines(arpa_blocks(ngrams, words))
    return path


def read(path):
    return read_arpa(Input(path, path.name, ReadSettings()))


def query_kenlm(path, lines):
    """Return each line's log10 probability, and whether the line is a word of the vocabulary."""
    command = [KENLM_PYTHON, "-I", "-c", KENLM_PROGRAM, path]
    return json.loads(subprocess.check_output(command, input=json.dumps(lines), text=True))


@requires_kenlm
@pytest.mark.parametrize("order", [2, 3, 5])
def test_kenlm_and_we_read_our_file_and_score_as_the_model_does(tmp_path, order):
    model = estimate(ragged(sentences(800, 0)), len(WORDS), order)
    path = write(tmp_path / "model.arpa", model)
    again, words = read(path)
    add_automaton(cells := no_cells(), again)
    root, _ = add_automaton(cells, model)
    listed = write(tmp_path / "listed.arpa", as_ngrams(cells, root, order))
    assert words == WORDS
    assert sorted(listed.read_text().splitlines()) == sorted(path.read_text().splitlines())
    queries = [*sentences(20, 0), *sentences(40, 1), [3, 0, 4]]
    scores, _ = query_kenlm(path, [" ".join(WORDS[w] for w in sentence) for sentence in queries])
    for sentence, score in zip(queries, scores, strict=True):
        expected = score * math.log(10)
        assert log_probability(model, sentence) == pytest.approx(expected, abs=1e-3)
        assert log_probability(again, sentence) == pytest.approx(expected, abs=1e-3)


@requires_kenlm
@pytest.mark.parametrize("saved", [PRUNED, PRUNED.replace("\t", "  ").replace("\n", "\r\n")])
@pytest.mark.parametrize("text", ["a b c", "b c a", "b a c c x", "c b a b c b"])
def test_a_pruned_model_scores_as_in_kenlm(tmp_path, saved, text):
    (tmp_path / "plain.arpa").write_text(PRUNED.partition("\n\n")[2])
    (tmp_path / "saved.arpa").write_bytes(saved.encode())
    ngrams, words = read(tmp_path / "saved.arpa")
    ids = [words.index(word) if word in words else 0 for word in text.split()]
    (score,), _ = query_kenlm(tmp_path / "plain.arpa", [text])
    expected = score * math.log(10)
    assert score_text(ngrams, ragged([ids]))[1].sum() == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("a b c\n", "no .data. line"),
        (PRUNED[:-25], "does not end|stands where"),
        (PRUNED.replace("2=6", "2=7"), "stands where a 2-gram should"),
        (PRUNED.replace("-0.6", "x"), "'x'"),
        (PRUNED.replace("-0.6", "nan"), "not a number"),
    ],
)
def test_a_damaged_file_is_refused(tmp_path, text, cause):
    (tmp_path / "bad.arpa").write_text(text)
    with pytest.raises(UserError, match=f"bad.arpa is not a whole ARPA model: .*({cause})"):
        read(tmp_path / "bad.arpa")


@requires_kenlm
def test_the_command_reports_the_perplexity_that_kenlm_finds_in_its_file(tmp_path):
    lines = [" ".join(WORDS[w] for w in sentence) for sentence in sentences(500, 0)]
    tests = [*lines[:5], "w1 never seen", "w2 " + "long" * 9]
    (tmp_path / "text").write_text("\r\n".join([*lines, "<s> <unk> " + "long" * 9]))
    (tmp_path / "test").write_text("\n".join(tests))
    done = mtsteps(tmp_path, "lm", "text", "-o", "m.arpa.gz", "--order", 3, "--test", "test")
    (tmp_path / "m.arpa").write_bytes(gzip.decompress((tmp_path / "m.arpa.gz").read_bytes()))
    scores, _ = query_kenlm(tmp_path / "m.arpa", tests)
    tokens = sum(len(line.split()) + 1 for line in tests)
    expected = 10 ** (-sum(scores) / tokens)
    assert float(done.stderr.split()[1]) == pytest.approx(expected, rel=1e-4)
    assert f"2 of {tokens} tokens are unknown" in done.stderr
    assert query_kenlm(tmp_path / "m.arpa", ["&lt;s&gt;"])[1] == [True]
