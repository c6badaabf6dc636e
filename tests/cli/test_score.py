import io

import pandas as pd
import pytest
from typer.testing import CliRunner

from mtsteps.cli.app import app
from mtsteps.errors import UserError
from mtsteps.report.terminal import print_details


def printed(*arguments):
    return CliRunner().invoke(app, ["score", *map(str, arguments)], catch_exceptions=False).stdout


def score(*arguments):
    return pd.read_csv(io.StringIO(printed(*arguments)), sep="\t")


@pytest.mark.parametrize("pair", ["de-en", "en-ja", "en-zh"])
@pytest.mark.parametrize("references", ["A", "all"])
def test_the_published_scores_of_wmt22(shared, pair, references):
    folder, pattern = shared / "formats/wmt22-outputs", "A" if references == "A" else "*"
    published = pd.read_csv(folder / "automatic-scores.tsv", sep="\t")
    published = published[published.pair == pair].set_index(["system", "metric"]).score
    given = [f"-r{path}" for path in folder.glob(f"*.{pair}.ref.{pattern}.*")]
    table = score(*folder.glob(f"*.{pair}.hyp.*"), *given, "-t", pair[3:])
    assert len(table) >= 2
    for row in table.itertuples():
        expected = [
            published[row.system.split(".")[-2], f"{m}-{references}"] for m in ("bleu", "chrf")
        ]
        assert [row.bleu, row.chrf] == pytest.approx(expected, abs=1e-4)


def test_files_as_people_save_them_score_alike(here):
    text = "the café is open\n\nit closes at six\n"
    (here / "reference").write_text("the café is shut\nyes\nit closes at six\n")
    (here / "plain").write_text(text)
    (here / "=SUM(1)").write_bytes((text + "\n\n").replace("\n", "\r\n").encode("utf-16"))
    table = score("plain", "=SUM(1)", "-r", "reference", "-t", "EN-US")
    assert table.system.tolist() == ["plain", "./=SUM(1)"]
    assert table.ter.tolist() == [22.2222] * 2
    assert table.p_value[1] == 1


def test_post_edits_and_the_table_for_a_terminal(here, capsys):
    for name, text in {"a": "w x y z", "b": "w x q q", "a.pe": "w x y q"}.items():
        (here / name).write_text(text)
    arguments = "a", "b", "-p", "a.pe", "-t", "en", "--tokenize", "char"
    table = score(*arguments).fillna(-1)
    assert (table.hter.tolist(), table.mter.tolist()) == ([25, -1], [25, 25])
    print_details(printed(*arguments))
    shown = capsys.readouterr().out
    assert [part for part in ("HTER", "75.0 / 66.7", "tok:char") if part not in shown] == []


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("one -r two -t en", "one has 1 lines but two has 2"),
        ("two -r one -t en", "one has 1 lines but two has 2"),
        ("one -t en", "Give the references"),
        ("blank -r blank -t en", "every line is blank"),
        ("one -r one -t english!", "not a language code"),
        ("one -r one -t en --tokenize 13b", "Did you mean `13a`"),
    ],
)
def test_mistakes_are_named(here, arguments, message):
    for name, text in {"one": "a\n", "two": "a\nb\n", "blank": "\n"}.items():
        (here / name).write_text(text)
    with pytest.raises(UserError, match=message):
        score(*arguments.split())
