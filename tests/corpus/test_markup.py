from pathlib import Path

import docx
import pytest

from mtsteps.corpus.formats.documents import read_paragraphs
from mtsteps.corpus.reading import as_set
from mtsteps.errors import UserError
from mtsteps.languages import Languages
from tests.corpus.files import DE_EN, GERMAN, parts, read

pytestmark = pytest.mark.usefixtures("here")


def tmx(*units, doctype=""):
    variants = (
        "".join(f'<tuv xml:lang="{k}"><seg>{v}</seg></tuv>' for k, v in u.items()) for u in units
    )
    return (
        doctype + "<tmx><body>\n" + "".join(f"<tu>{v}</tu>\n" for v in variants) + "</body></tmx>"
    )


def test_inline_tags_become_the_same_placeholders_on_both_sides():
    bold = '<bpt i="{}" x="1">&lt;b></bpt>{}<ept i="{}">&lt;/b></ept>'.format
    image = '<ph x="2">&lt;img alt="<sub>code</sub>"></ph>'
    unit = {
        "DE-de": f"{bold(1, 'Rot', 1)} {{1}}\n{image}",
        "en": f"{image} <!-- c -->{bold(7, 'red', 7)}",
    }
    assert read({"a.xml": tmx(unit)}) == [("{2}Rot{3} {1} {4}", "{4} {2}red{3}")]


@pytest.mark.parametrize(
    ("present", "wanted", "expected"),
    [
        ("pt-BR", "pt", "pt-BR"),
        ("pt pt-BR", "pt", "pt"),
        ("pt_BR pt-PT", "pt-BR", "pt_BR"),
        ("zh-CN zh-TW", "zh-Hans", "zh-CN"),
        ("nb", "no", "nb"),
    ],
)
def test_varieties(present, wanted, expected):
    memory = tmx({"en": "x"} | {label: label for label in present.split()})
    assert read({"a.tmx": memory}, Languages("en", wanted)) == [("x", expected)]


@pytest.mark.parametrize(
    ("memory", "message"),
    [
        (tmx({"en": "a", "pt-BR": "b"}, {"en": "a", "pt-PT": "c"}), "It has pt-BR and pt-PT"),
        (tmx({"en": "a", "fr": "b"}), "no `pt`. Its languages are: en, fr"),
        (tmx({"en": "a", "pt": "b"}, {"en": "R&D", "pt": "b"}), "line 3: malformed XML"),
        (tmx({"en": "a", "pt": "b"})[:-9], "malformed XML"),
        ("", "malformed XML"),
    ],
)
def test_bad_memories(memory, message):
    with pytest.raises(UserError, match=f"a.tmx.*{message}"):
        read({"a.tmx": memory}, Languages("en", "pt"))


@pytest.mark.parametrize(
    "doctype",
    [
        '<!DOCTYPE tmx [<!ENTITY e SYSTEM "{}/private.txt">]>',
        '<!DOCTYPE tmx SYSTEM "{}/private.dtd">',
    ],
)
def test_no_external_entity_is_loaded(here, doctype):
    Path("private.txt").write_text("private")
    Path("private.dtd").write_text('<!ENTITY e "private">')
    with pytest.raises(UserError, match=r"a\.tmx.*not defined"):
        read({"a.tmx": tmx({"de": "a &e;", "en": "b"}, doctype=doctype.format(here.as_uri()))})


def test_xliff_1():
    content = """<xliff xmlns="urn:oasis:names:tc:xliff:document:1.2">
    <file source-language="en" target-language="fr"><body>
      <trans-unit><source>no</source><target>non</target></trans-unit></body></file>
    <file source-language="en-US" target-language="de"><body>
      <trans-unit><source>Not yet</source></trans-unit>
      <trans-unit><source><g id="a">Go</g><x id="b"/></source><target><x id="b"/><g id="a">Los</g></target>
        <alt-trans><source>Other</source><target>Anders</target></alt-trans></trans-unit>
      <trans-unit><source>A. B.</source>
        <seg-source><mrk mtype="seg" mid="1">A.</mrk> <mrk mtype="seg" mid="2">B.</mrk></seg-source>
        <target><mrk mtype="seg" mid="1">X.</mrk> <mrk mtype="seg" mid="2">Y.</mrk></target></trans-unit>
    </body></file></xliff>"""
    assert read({"a.xlf": content}) == [("{3}{1}Los{2}", "{1}Go{2}{3}"), ("X.", "A."), ("Y.", "B.")]


def test_xliff_2():
    content = """<xliff xmlns="urn:oasis:names:tc:xliff:document:2.0" srcLang="de" trgLang="en"><file><unit>
      <originalData><data id="d">&lt;b></data></originalData>
      <segment><source><pc id="1">Ja</pc> <mrk id="m">gut</mrk></source>
        <target>Well <sc id="1"/>yes<ec startRef="1"/></target></segment>
      <ignorable><source>-</source><target>-</target></ignorable></unit></file></xliff>"""
    assert read({"a.xliff": content}) == [("{1}Ja{2} gut", "Well {1}yes{2}")]


def test_wmt_sets_have_their_several_references():
    def side(tag, attributes, text):
        return f'<{tag} {attributes}><p><seg id="1">{text}</seg></p></{tag}>'

    def sgml(*versions):
        return "".join(
            side("DOC", f'sysid="{name}" docid="d"', f" {text} ") for name, text in versions
        )

    xml = side("src", 'lang="de"', "A &amp; B") + side("hyp", 'lang="en"', "output")
    xml += side("ref", 'lang="en" translator="B"', "two") + side(
        "ref", 'lang="en" translator="A"', "one"
    )
    expected = ["A & B"], [["one"], ["two"]]
    assert as_set(parts({"a.xml": f"<dataset><doc>{xml}</doc></dataset>"}), DE_EN) == expected
    files = {"src.sgm": sgml(("", "A & B")), "ref.sgm": sgml(("A", "one"), ("B", "two"))}
    assert as_set(parts(files), DE_EN) == expected


def paragraphs(name, content=None):
    return [paragraph.text for paragraph in read_paragraphs(parts({name: content})[0].files[0])]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        (
            "a.html",
            "<style>p{}</style><h1>Über</h1><p>Ein <b>Hu</b>nd<script>x</script>\n&amp; er.<li>Ende",
        ),
        (
            "a.md",
            "---\ntitle: x\n---\n# Über\nEin **Hund**\n& [er](a.html).\n\n```\ncode\n```\n- Ende",
        ),
        ("a.txt", "Über\r\n\r\nEin Hund\r\n& er.\r\n\r\nEnde"),
        (
            "a.srt",
            "1\n00:00:01,000 --> 00:00:02,000\nÜber\n\n2\n00:00:05,000 --> 00:00:06,000\n<i>Ein Hund</i>\n\n"
            "3\n00:00:06,000 --> 00:00:07,000\n&\ner.\n\n4\n00:00:07,000 --> 00:00:08,000\nEnde\n",
        ),
        (
            "a.vtt",
            "WEBVTT\n\n00:01.000 --> 00:02.000 align:start\n<v Ann>Über\n\nNOTE a note\n\nname\n"
            "00:05.000 --> 00:06.000\nEin Hund &amp; er.\n\n00:06.000 --> 00:07.000\nEnde\n",
        ),
    ],
)
def test_documents(name, content):
    assert paragraphs(name, content) == ["Über", "Ein Hund & er.", "Ende"]


def test_word_documents():
    document = docx.Document()
    document.add_paragraph("Ein Hu").add_run("nd\tbellt.").bold = True
    document.add_table(1, 1).cell(0, 0).text = "Zelle"
    document.save("a.docx")
    assert paragraphs("a.docx") == ["Ein Hund bellt.", "Zelle"]


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        (" ".join(GERMAN), "cp1252"),
        ("Сегодня утром мы пошли в магазин и купили свежий хлеб.", "cp1251"),
        ("今日は天気が良いので、公園まで散歩に行きました。", "cp932"),
    ],
)
def test_documents_in_windows_code_pages(text, encoding):
    assert paragraphs("a.txt", text.encode(encoding)) == [text]


def test_a_page_is_read_in_the_encoding_that_it_declares():
    page = '<meta charset="iso-8859-2"><p>Vážení, naše příští'
    assert paragraphs("a.html", page.encode("iso-8859-2")) == ["Vážení, naše příští"]


def test_wrapping_adds_no_spaces_to_japanese():
    assert paragraphs("a.md", "これは私の\n犬です。") == ["これは私の犬です。"]
