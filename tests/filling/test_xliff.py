import re

import pytest
from hypothesis import given
from hypothesis import strategies as st
from lxml import etree

import mtsteps
from mtsteps import UserError
from tests.filling.fakes import Fake, backwards, filled, reckless, shout

REVIEW = 'state="needs-review-translation" state-qualifier="mt-suggestion"'
STATE = 'state="translated" subState="mtsteps:mt-suggestion"'


def one(units, languages="source-language='en-US' target-language='de'"):
    return (
        "<?xml version='1.0'?>\n<!-- <source> -->\n"
        "<xliff xmlns='urn:oasis:names:tc:xliff:document:1.2'\n  version='1.2'>"
        f"<file {languages}><body>\n{units}\n</body></file></xliff>"
    )


def two(units, languages='srcLang="en" trgLang="de"'):
    return (
        f'<xliff xmlns="urn:oasis:names:tc:xliff:document:2.0" version="2.0" {languages}>'
        f'<file id="f">{units}</file></xliff>'
    )


def unit(source, rest="", attributes=""):
    return f"<trans-unit id='1'{attributes}><source>{source}</source>{rest}</trans-unit>"


@pytest.mark.parametrize(
    ("encoding", "newline"), [("utf-8", "\n"), ("utf-8-sig", "\r\n"), ("utf-16", "\r\n")]
)
def test_only_targets_are_added(tmp_path, encoding, newline):
    units = [
        unit("a", "<target state='final' >&#98;</target><note></note>"),
        unit("a", attributes=" translate='no'"),
        f"<group translate='no'>{unit('a')}</group>",
        unit("a", "<target state='final'/>"),
        "<trans-unit id='2'>\n\t<source><![CDATA[a < b]]></source>@\n\t<note>c</note></trans-unit>",
    ]
    text = one("\n".join(units))
    before, after = (
        text.replace("@", added).replace("\n", newline).encode(encoding)
        for added in ("", f"\n\t<target {REVIEW}>A &lt; B</target>")
    )
    (path := tmp_path / "a.xlf").write_bytes(before)
    data, tally = mtsteps.fill(Fake(), path)
    assert data == after
    assert (tally.system, tally.left) == (1, 4)


@pytest.mark.parametrize("target", ["<target/>", "<target state='new'>a</target>"])
def test_an_empty_or_copied_target_is_filled_and_not_approved(tmp_path, target):
    text = one(unit("a", target, " approved='yes'"))
    expected = one(unit("a", f"<target {REVIEW}>A</target>", ' approved="no"'))
    assert filled(tmp_path, "a.xliff", text) == expected


@pytest.mark.parametrize(
    ("source", "target"),
    [
        ("<x id='1'/> has <ph id='2'>%s</ph>", "<ph id='2'>%s</ph> HAS <x id='1'/>"),
        ("a <g id='1'>b</g> {1}", "{1} <g id='1'>B</g> A"),
        ("a <g id='1'>b c</g>", "A <g id='1'>C B</g>"),
        ("<bx id='1'/>a b<ex id='1'/>", "<bx id='1'/>B A<ex id='1'/>"),
        ("a <mrk mtype='protected'>b c</mrk>", "<mrk mtype='protected'>b c</mrk> A"),
    ],
)
def test_inline_tags(tmp_path, source, target):
    made = filled(tmp_path, "a.xlf", one(unit(source)), Fake(backwards))
    assert made == one(unit(source, f"<target {REVIEW}>{target}</target>"))


def test_an_xml_file_is_xliff_if_its_root_says_so(tmp_path):
    assert f"<target {REVIEW}>A</target>" in filled(tmp_path, "a.xml", one(unit("a")))
    assert filled(tmp_path, "a.xml", "a & b\n") == "A & B\n"


def test_marked_sentences(tmp_path):
    marks = "<g id='1'><mrk mtype='seg' mid='1'>{}</mrk> <mrk mtype='seg' mid='2'>{}</mrk></g>"

    def text(target):
        return one(unit("a. b.", f"<seg-source>{marks.format('a.', 'b.')}</seg-source>{target}"))

    new, half = text(""), text(f"<target>{marks.format('x.', '')}</target>")
    for before, first in ((new, "A."), (half, "x.")):
        expected = text(f"<target {REVIEW}>{marks.format(first, 'B.')}</target>")
        assert filled(tmp_path, "a.sdlxliff", before) == expected


def test_version_two(tmp_path):
    text = (
        "<unit id='1'><segment{0}><source>a <sm id='m' translate='no'/>b</source>{1}</segment>"
        "<segment><source>c</source></segment><ignorable><source>d</source></ignorable>"
        "<segment{0}><source><em startRef='m'/><pc id='1'>e</pc></source>{2}</segment></unit>"
    )
    targets = "A <sm id='m' translate='no'/>b", "<em startRef='m'/><pc id='1'>E</pc>"
    expected = two(text.format(f" {STATE}", *(f"<target>{t}</target>" for t in targets)))
    assert filled(tmp_path, "a.xlf", two(text.format("", "", ""), 'srcLang="en"')) == expected


def test_a_prefix_and_a_narrow_encoding_stay(tmp_path):
    text = re.sub(r"<(/?)(?=\w)", r"<\1n:", one(unit("é"))).replace("xmlns", "xmlns:n")
    (path := tmp_path / "a.xlf").write_text(text.replace("?>", " encoding='latin1'?>"), "latin1")
    data = mtsteps.fill(Fake(lambda line: f"{line} 犬"), path).data
    assert f"<n:target {REVIEW}>é &#29356;</n:target>" in data.decode("latin1")


def test_a_part_in_other_languages_is_left(tmp_path, caplog):
    french = f"<file source-language='en' target-language='fr'><body>{unit('a')}</body></file>"
    made = filled(tmp_path, "a.xlf", one(unit("b")).replace("</file>", f"</file>{french}"))
    assert french in made and ">B<" in made and "`fr`" in caplog.text


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (one(unit("a"), "source-language='de' target-language='en'"), "from `de`, but"),
        (one(unit("a & b")), "line 5: malformed XML"),
        ("<tmx/>", "not XLIFF"),
        ("", "malformed XML"),
        ("<!DOCTYPE xliff [<!ENTITY e '<g/>'>]><xliff>&e;</xliff>", "entities that hold tags"),
    ],
)
def test_bad_files_are_explained(tmp_path, text, message):
    with pytest.raises(UserError, match=message):
        filled(tmp_path, "a.xlf", text)


def shape(side):
    """Each inline element, with the one that it is in."""
    return sorted(
        (e.tag, str(e.attrib), "" if e.getparent() is side else str(e.getparent().attrib))
        for e in side.iterdescendants()
    )


WORDS = [
    "dog",
    " ",
    " ",
    "\n",
    "&amp;",
    "&lt;b&gt;",
    "{1}",
    "{",
    "}",
    "%s",
    "$",
    "|",
    "<x id='#'/>",
]
CONTENTS = st.recursive(
    st.sampled_from([*WORDS, "<bx id='#'/>", "&lt;a href='", "'&gt;"]),
    lambda inner: st.lists(inner, min_size=2).map("".join) | inner.map("<g id='#'>{}</g>".format),
    max_leaves=12,
)


@given(CONTENTS, st.sampled_from([shout, backwards, reckless]))
def test_any_tags_come_back_well_nested(tmp_path_factory, content, change):
    content = re.sub("#", lambda mark: str(mark.start()), f"a {content}")
    made = filled(tmp_path_factory.getbasetemp(), "a.xlf", one(unit(content)), Fake(change))
    source, target = etree.fromstring(made.encode()).find(".//{*}trans-unit")
    assert [tag[:2] for tag in shape(target)] == [tag[:2] for tag in shape(source)]


def test_public_files_gain_targets_with_their_sources_tags(shared, tmp_path):
    added = 0
    for path in (shared / "formats/xliff").rglob("*.xlf"):
        text = re.sub(r"(?s)<target\b[^>]*(/>|>.*?</target>)", "", path.read_text("utf-8"))
        text = re.sub(r"(source-language|srcLang|target-language|trgLang)=", r"old-\1=", text)
        made = filled(tmp_path, "a.xlf", text, Fake(reckless))
        assert filled(tmp_path, "a.xlf", made) == made
        for target in etree.fromstring(made.encode()).iter("{*}target"):
            assert shape(target) == shape(target.getprevious()), path
            added += 1
    assert added > 400
