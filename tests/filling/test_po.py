import gzip
import re

import polib
import pytest
from hypothesis import given
from hypothesis import strategies as st

import mtsteps
from mtsteps import UserError
from mtsteps.filling.placeholders import SYNTAXES
from tests.filling.fakes import (
    Fake,
    backwards,
    filled,
    msgfmt_errors,
    needs_msgfmt,
    reckless,
    shout,
)

HEADER = """msgid ""
msgstr ""
"Language: de\\n"
"Content-Type: text/plain; charset=UTF-8\\n"
"Plural-Forms: nplurals=2; plural=(n != 1);\\n"

"""
TEMPLATE = """# SOME DESCRIPTIVE TITLE.
#, fuzzy
msgid ""
msgstr ""
"Project-Id-Version: shop 1.0\\n"
"POT-Creation-Date: 2024-01-02 03:04+0000\\n"
"PO-Revision-Date: YEAR-MO-DA HO:MI+ZONE\\n"
"Last-Translator: FULL NAME <EMAIL@ADDRESS>\\n"
"Language-Team: LANGUAGE <LL@li.org>\\n"
"Language: \\n"
"Content-Type: text/plain; charset=CHARSET\\n"
"Plural-Forms: nplurals=INTEGER; plural=EXPRESSION;\\n"

"""
# For each flag, two placeholders and the character that is special in it.
SAMPLES = {
    **dict.fromkeys(
        ["c", "objc", "awk", "tcl", "sh-printf", "javascript", "lua", "elisp", "librep", "d"],
        ("%s", "%5.2f", "%%"),
    ),
    **dict.fromkeys(["modula2", "ocaml", "go"], ("%s", "%d", "%%")),
    **dict.fromkeys(["csharp", "c++", "rust"], ("{0}", "{1:5}", "{{")),
    **dict.fromkeys(["lisp", "scheme"], ("~A", "~5,'0D", "~~")),
    **dict.fromkeys(["smalltalk", "ycp"], ("%1", "%2", "%%")),
    **dict.fromkeys(["qt", "kde", "kde-kuit"], ("%1", "%2", "%")),
    "qt-plural": ("%n", "%1", "%"),
    "boost": ("%1%", "%|2$5d|", "%%"),
    "gcc-internal": ("%qs", "%<%wd%>", "%%"),
    "gfc-internal": ("%s", "%L", "%%"),
    "java": ("{0}", "{1,number,integer}", "''"),
    "java-printf": ("%tY", "%,d", "%%"),
    "object-pascal": ("%0:s", "%1:d", "%%"),
    "perl": ("%vd", "%s", "%%"),
    "perl-brace": ("{one}", "{two}", "%"),
    "php": ("%'*9s", "%d", "%%"),
    "python": ("%(one)r", "%(two)5.1f", "%%"),
    "python-brace": ("{one}", "{two.three:>4}", "{{"),
    "ruby": ("%{one}", "%<two>d", "%%"),
    "sh": ("$ONE", "${two}", "%"),
}


def entry(text, flag="", plural=None):
    lines = [f"#, {flag}-format"] * bool(flag) + [f'msgid "{polib.escape(text)}"']
    if plural is None:
        return "\n".join([*lines, 'msgstr ""\n\n'])
    return "\n".join([*lines, f'msgid_plural "{plural}"', 'msgstr[0] ""', 'msgstr[1] ""\n\n'])


def translated(folder, text, flag="", change=shout):
    return polib.pofile(filled(folder, "a.po", HEADER + entry(text, flag), Fake(change)))[0].msgstr


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_only_empty_entries_change(tmp_path, newline):
    before = """#  odd   comment
#: b.c:2 a.c:1
msgid   "Done"
msgstr  "Fer" "tig"

#, fuzzy
msgid "Guess"
msgstr "Vermutung"

#, no-wrap, c-format
msgid "Open %s"
msgstr ""

#. a note
#| msgid "Shut"
msgctxt "door"
msgid "Close"
msgstr ""

#, fuzzy
#~ msgid "Old"
#~ msgstr ""
msgid "translator-credits"
msgstr ""
# the end"""
    after = (
        before.replace("#, no-wrap", "#, fuzzy, no-wrap")
        .replace('%s"\nmsgstr ""', '%s"\nmsgstr "OPEN %s"')
        .replace("#| msgid", "#, fuzzy\n#| msgid")
        .replace('Close"\nmsgstr ""', 'Close"\nmsgstr "CLOSE"')
    )
    before, after = ((HEADER + text).replace("\n", newline) for text in (before, after))
    system = Fake()
    assert filled(tmp_path, "a.po", before, system) == after
    assert system.calls == [["Open {1}", "Close"]]
    assert filled(tmp_path, "a.po", after) == after


@pytest.mark.parametrize(
    ("text", "flag", "expected"),
    [
        ("%s has %d%%", "c", "%2$d%% HAS %1$s"),
        ("`%s' has -%c", "c", "-%2$c HAS `%1$s'"),
        ("%s has %s", "c", "%2$s HAS %1$s"),
        ("%2$s has %1$s", "c", "%1$s HAS %2$s"),
        ("%*s has %d", "c", "%*s HAS %d"),
        ("%s has %<PRIu64>", "c", "%2$<PRIu64> HAS %1$s"),
        ("%s has a %s", "python", "%s A HAS %s"),
        ("%s has a %s", "", "%s A HAS %s"),
        ("{} has a {}", "python-brace", "{} A HAS {}"),
        ("%(a)s has %(b)s", "python", "%(b)s HAS %(a)s"),
        ("it''s {0}", "java", "{0} IT''S"),
        ("\n  one two\n\n\tthree four \n", "", "\n  TWO ONE\n\n\tFOUR THREE \n"),
        ("  -a, --all   show all", "", "  -a, --all   ALL SHOW"),
        ("one two three four five six\nseven ten", "", "TEN SEVEN SIX FIVE FOUR THREE\nTWO ONE"),
        ('see <a href="%s">this page</a>', "c", 'SEE <a href="%s">PAGE THIS</a>'),
        ("Save &As", "", "&AS SAVE"),
        ("E_xit now", "", "NOW E_XIT"),
        ("R&D && user_id", "", "user_id && R&D"),
        ("{n, plural, one {a dog} other {# dogs}}", "", "{n, plural, one {DOG A} other {DOGS #}}"),
    ],
)
def test_a_system_that_reorders(tmp_path, text, flag, expected):
    assert translated(tmp_path, text, flag, backwards) == expected


@pytest.mark.parametrize(
    ("answer", "expected"),
    [("Datei", "&Datei"), ("&Stoff", "Sto&ff"), ("ファイル…", "ファイル(&F)…")],
)
def test_an_accelerator_finds_a_letter(tmp_path, answer, expected):
    assert translated(tmp_path, "&File", change=lambda _: answer) == expected


def test_what_a_system_adds_is_escaped_or_dropped(tmp_path):
    assert translated(tmp_path, "%d percent", "c", lambda _: "{1} % %s {7}") == "%d %%"


def test_an_entry_without_a_translation_is_left_and_reported(tmp_path, caplog):
    text = HEADER + entry("Open")
    assert filled(tmp_path, "a.po", text, Fake(lambda _: "")) == text
    assert "`Open`" in caplog.text


def test_escapes_and_wrapping_are_those_of_gettext(tmp_path):
    text = HEADER + f'msgid "\\033[1ma\\303\\244\\a \\"b\\"\\n{"word " * 17}"\nmsgstr ""\n'
    assert filled(tmp_path, "a.po", text.replace("word word", 'word "\n"word', 1)).endswith(
        f'msgstr ""\n"\\033[1mAÄ\\007 \\"B\\"\\n"\n"{"WORD " * 15}"\n"WORD WORD "\n'
    )


def test_zopes_keys_are_translated_from_their_defaults(tmp_path):
    text = HEADER + '#. Default: "Hello ${name}"\n' + entry("label_hello")
    assert 'msgstr "HELLO ${name}"' in filled(tmp_path, "a.po", text)


@needs_msgfmt
@pytest.mark.parametrize("change", [shout, backwards, reckless, lambda line: "nothing"])
def test_every_format_passes_msgfmt(tmp_path, change):
    assert SAMPLES.keys() == SYNTAXES.keys()
    entries = (
        entry(f"{flag} has {one} of {two} or {special} here\n", flag)
        + entry(f"One {flag}", flag, f"{one} of {flag}")
        for flag, (one, two, special) in SAMPLES.items()
    )
    unnamed = entry("One file", "python", "%d files") + entry("One {}", "python-brace", "{} {}")
    text = filled(tmp_path, "a.pot", TEMPLATE + unnamed + "".join(entries), Fake(change))
    assert msgfmt_errors(text.encode()) == ""
    assert text.count("#, fuzzy") == 2 * len(SAMPLES) + 2


@needs_msgfmt
@pytest.mark.parametrize(
    ("language", "forms"),
    [
        ("de", ["ONE FILE", "%d FILES"]),
        ("fr", ["%d FILES", "%d FILES"]),  # 0 is singular
        ("ja", ["%d FILES"]),
        ("ru", ["%d файл", "%d файла", "%d файлов"]),  # and so is 21
        ("pl", ["ONE FILE", "%d файла", "%d файлов"]),
        ("gn", ["ONE FILE", "%d FILES"]),
    ],
)
def test_a_template_gets_its_languages_header_and_forms(tmp_path, language, forms):
    known = {"1 files": "1 файл", "2 files": "2 файла", "5 files": "5 файлов"}
    system = Fake(lambda line: known.get(line, shout(line)), target=language)
    text = filled(tmp_path, "a.pot", TEMPLATE + entry("One file", "c", "%d files"), system)
    catalogue = polib.pofile(text)
    assert list(catalogue[0].msgstr_plural.values()) == forms
    assert (catalogue.metadata["Language"], catalogue.encoding) == (language, "UTF-8")
    assert not catalogue.metadata_is_fuzzy
    assert msgfmt_errors(text.encode()) == ""


@needs_msgfmt
def test_a_missing_header_and_a_missing_form_are_added(tmp_path):
    half = entry("%d dog", "c", "%d dogs").replace('[0] ""', '[0] "%d Hund"')
    text = filled(tmp_path, "a.po", "\ufeff#: a.c:1\n" + half)
    assert polib.pofile(text)[0].msgstr_plural == {0: "%d Hund", 1: "%d DOGS"}
    assert msgfmt_errors(text.encode()) == ""


@pytest.mark.parametrize(("answer", "charset"), [("Tür", "ISO-8859-1"), ("„Tür“", "UTF-8")])
def test_the_charset_stays_if_it_holds_the_output(tmp_path, answer, charset):
    text = HEADER.replace("UTF-8", "ISO-8859-1") + "# Jürgen\n" + entry("Door")
    (path := tmp_path / "a.po").write_bytes(text.encode("latin-1"))
    mtsteps.fill(Fake(lambda _: answer), path, path)
    catalogue = polib.pofile(str(path))
    assert catalogue.encoding == charset
    assert (catalogue[0].tcomment, catalogue[0].msgstr) == ("Jürgen", answer)


def test_compressed_files(tmp_path):
    (path := tmp_path / "a.po.gz").write_bytes(gzip.compress((HEADER + entry("Door")).encode()))
    mtsteps.fill(Fake(), path, path)
    assert b'msgstr "DOOR"' in gzip.decompress(path.read_bytes())


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (HEADER.replace(": de", ": fr") + entry("a"), "into `fr`, but .* `en` into `de`"),
        (HEADER + 'msgid "a\nmsgstr ""\n', "line 7: neither"),
        (HEADER + 'msgid "a"\n', "line 7: an incomplete entry"),
        (HEADER + 'msgid "a"\n\n' + entry("b"), "line 9: a second msgid"),
        (HEADER.replace("!= 1", "+ 5") + entry("a", "", "b"), "Plural-Forms"),
        (HEADER.replace("UTF-8", "nonsense"), "`nonsense` is no encoding"),
        (HEADER.replace("UTF-8", "ASCII") + entry("ä"), "line 7: not ASCII"),
        ("", "no entries"),
    ],
)
def test_bad_catalogues_are_explained_and_kept(tmp_path, text, message):
    with pytest.raises(UserError, match=message):
        filled(tmp_path, "a.po", text, output=tmp_path / "a.po")
    assert (tmp_path / "a.po").read_text() == text


PIECES = ["%s", "%d", "%%", "%5.1f", "\n", " ", " ", "\t", "dog", "Cat", "&", "_", '"', "\\", "<b>"]
PIECES += [
    "</b>",
    "{1}",
    "<x1>",
    "$",
    "é",
    "犬",
    "\ue000",
    "|",
    "7",
    ".",
    "a long row of words here",
]
TEXTS = st.lists(st.sampled_from(PIECES), min_size=1, max_size=12).map("".join)


@given(TEXTS)
def test_a_copying_system_changes_at_most_spaces_and_accelerators(tmp_path_factory, text):
    made = translated(tmp_path_factory.getbasetemp(), text, "c", str)
    assert re.sub(r"\s|[&_]|\([&_].\)", "", made) == re.sub(r"\s|[&_]", "", text)


@needs_msgfmt
@given(
    st.lists(TEXTS, min_size=5, max_size=10, unique=True), st.sampled_from([backwards, reckless])
)
def test_any_messages_pass_msgfmt(tmp_path_factory, texts, change):
    text = TEMPLATE + "".join(entry(text, "c") for text in texts)
    made = filled(tmp_path_factory.getbasetemp(), "a.pot", text, Fake(change))
    assert msgfmt_errors(made.encode()) == ""
    assert [one.msgid for one in polib.pofile(made) if one.msgstr and one.fuzzy] == texts


@needs_msgfmt
@pytest.mark.parametrize("language", ["de", "ru", "ar", "ja"])
def test_djangos_catalogues_emptied_and_filled(shared, tmp_path, language):
    real = shared / f"formats/po/django.{language}.po"
    wanted, catalogue = polib.pofile(str(real)), polib.pofile(str(real))
    for one in catalogue:
        one.msgstr, one.msgstr_plural = "", dict.fromkeys(one.msgstr_plural, "")
    system = Fake(reckless, target=language)
    made = filled(tmp_path, "a.po", str(catalogue), system)
    assert msgfmt_errors(made.encode()) == ""
    assert len(polib.pofile(made).fuzzy_entries()) == len(catalogue)
    recalled = polib.pofile(filled(tmp_path, "a.po", str(catalogue), system, memory=real))
    same = [
        (a.msgstr, a.msgstr_plural) == (b.msgstr, b.msgstr_plural)
        for a, b in zip(wanted, recalled, strict=True)
        if a.translated()
    ]
    assert sum(same) > 0.95 * len(same)
