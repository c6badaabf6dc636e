import polib
import pytest

import mtsteps
from mtsteps import UserError
from tests import toy
from tests.filling.fakes import Fake, filled, msgfmt_errors, needs_msgfmt
from tests.filling.test_po import HEADER, TEMPLATE, entry
from tests.filling.test_xliff import one, unit
from tests.workflow.running import mtsteps as command
from tests.workflow.running import run


def test_the_first_memory_comes_first_and_case_matters(tmp_path):
    toy.write_tsv(tmp_path / "a.tsv", [("A dog", "Alt"), ("A dog", "Ein Hund")])
    (tmp_path / "b.csv").write_text("de,en\nEin Köter,A dog\nEin Café,A cafe\u0301\n")
    (path := tmp_path / "a.txt").write_text("A  dog\n\na dog\nA café\n")
    data, tally = mtsteps.fill(Fake(), path, memory=[tmp_path / "a.tsv", tmp_path / "b.csv"])
    assert data.decode() == "Ein Hund\n\nA DOG\nEin Café\n"
    assert str(tally) == "2 from the memory, 1 from the system, 0 left as they were."


def test_a_match_has_to_keep_the_placeholders(tmp_path):
    rows = [("%s of %d", "%2$d von %1$s"), ("%s in %d", "%d in %s"), ("Hi %s", "Hallo")]
    toy.write_tsv(memory := tmp_path / "a.tsv", rows)
    text = HEADER + "".join(entry(f"{source}\n", "c") for source, _ in rows)
    made = polib.pofile(filled(tmp_path, "a.po", text, memory=memory)).fuzzy_entries()
    assert [e.msgstr for e in made] == ["%2$d von %1$s\n", "%s IN %d\n", "HI %s\n"]


def test_a_catalogue_gives_the_match_of_the_same_context(tmp_path):
    text = HEADER + "".join(f'msgctxt "{c}"\nmsgid "May"\nmsgstr "{{}}"\n\n' for c in "ab")
    (memory := tmp_path / "old.po").write_text(text.format("Mai", "Darf"))
    made = polib.pofile(filled(tmp_path, "a.po", text.format("", ""), memory=memory))
    assert [e.msgstr for e in made] == ["Mai", "Darf"]


def test_a_memorys_tags_become_the_segments_own(tmp_path):
    bold = "<bpt i='1' x='1'>[</bpt>{}<ept i='1'>]</ept>"
    (memory := tmp_path / "a.tmx").write_text(
        f"<tmx><body><tu><tuv xml:lang='en'><seg>Press {bold.format('Go')}</seg></tuv>"
        f"<tuv xml:lang='de'><seg>{bold.format('Los')} drücken</seg></tuv></tu></body></tmx>"
    )
    made = filled(tmp_path, "a.xlf", one(unit("Press <g id='7'>Go</g>")), memory=memory)
    assert "\"leveraged-tm\"><g id='7'>Los</g> drücken</target>" in made


def test_a_memory_of_other_languages_is_refused(tmp_path):
    (memory := tmp_path / "fr.po").write_text(HEADER.replace(": de", ": fr"))
    with pytest.raises(UserError, match=r"fr\.po: It has no `de`"):
        filled(tmp_path, "a.txt", "a\n", memory=memory)


@needs_msgfmt
def test_the_command_with_a_trained_system(here):
    toy.write_tsv("train.tsv", toy.pairs(300))
    config = {"source": "en", "target": "de", "train": "train.tsv", "clean": False}
    run(here, config | {"systems": {"d": {"type": "dictionary"}}}, "results/systems/d")
    toy.write_tsv("m.tsv", [("Door", "Tür")])
    noun = toy.NOUNS[0]
    (here / "a.po").write_text(TEMPLATE + entry("Door") + entry(f"<b>{noun}</b> %s\n", "c"))
    translate = "translate", "results/systems/d", "--memory", "m.tsv"
    done = command(here, *translate, "a.po", "-o", "a.po")
    assert done.stderr == "1 from the memory, 1 from the system, 0 left as they were.\n"
    assert [e.msgstr for e in polib.pofile("a.po")] == ["Tür", f"<b>{toy.LEXICON[noun]}</b> %s\n"]
    assert msgfmt_errors((here / "a.po").read_bytes()) == ""
    assert command(here, *translate, text_in=b"Door\n\n").stdout == "Tür\n\n"
    assert "plain text" in command(here, *translate, "--trace", check=False).stderr
