"""The table of scores in a terminal."""

import sys

import pytest

from mtsteps.report.terminal import print_scores
from tests import toy

HEADER = ("system", "test", "bleu", "chrf", "ter", "bleu_low", "bleu_high", "p_value")
ROW = ("nmt.seed-1", "news", "31.04", "52.2", "67.4", "26.8", "35.6", "0.001")


@pytest.mark.parametrize("width", [20, 44, 80])
def test_print_scores_cuts_no_name_or_number(here, monkeypatch, capsys, width):
    monkeypatch.setenv("COLUMNS", str(width))
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    monkeypatch.setenv("TTY_COMPATIBLE", "0")
    toy.write_tsv("scores.tsv", [HEADER, ROW])
    print_scores(here / "scores.tsv", here / "report.html")
    (line,) = (line for line in capsys.readouterr().out.splitlines() if "news" in line)
    interval = ["26.8", "-", "35.6"] if width == 80 else []
    assert line.split() == ["nmt.seed-1", "news", "31.0", *interval, "52.2", "67.4", "0.001"]
