"""Real and conformance files, against other readers of their formats."""

import gzip
import re

import polib
import pytest
from lxml import etree
from translate.storage import tmx, xliff, xliff2

from mtsteps.corpus.formats.documents import read_paragraphs
from mtsteps.corpus.formats.markup import XML_LANG
from mtsteps.corpus.reading import as_set
from mtsteps.languages import Languages, label_code
from mtsteps.text.characters import squash
from tests.corpus.files import parts, read


def words(pairs):
    """Without placeholders and spaces, for each reader shows tags in its own way."""
    return [tuple(re.sub(r"\{\d+\}|\s", "", text) for text in pair) for pair in pairs]


def without_native_code(content):
    root = etree.fromstring(content)
    etree.strip_elements(
        root, *(f"{{*}}{n}" for n in ("bpt", "ept", "it", "ph", "ut")), with_tail=False
    )
    return root


def test_tmx_agrees_with_translate_toolkit(shared):
    total = 0
    for path in sorted((shared / "formats/tmx").rglob("*.tmx")) + sorted(
        shared.glob("formats/tmx/*/*.gz")
    ):
        content = gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()
        root = without_native_code(content)
        for variant in root.iter("tuv"):  # it takes a unit's first two variants, whatever they are
            variant.set("code", label_code(variant.get("lang") or variant.get(XML_LANG)))
        codes = list(dict.fromkeys(variant.get("code") for variant in root.iter("tuv")))[:2]
        if len(codes) < 2:
            continue
        for unit in root.iter("tu"):
            unit[:] = [v for code in codes for v in unit.findall(f"tuv[@code='{code}']")[:1]]
        for variant in root.iter("tuv"):
            variant.set(XML_LANG, variant.get("code"))
        units = tmx.tmxfile.parsestring(etree.tostring(root)).units
        theirs = words((u.source, u.target) for u in units if u.source and u.target)
        ours = words(read({path: None}, Languages(*codes)))
        assert list(filter(all, ours)) == list(filter(all, theirs)), path
        total += len(ours)
    assert total > 8000


def test_xliff_agrees_with_translate_toolkit(shared):
    total = 0
    for path in sorted((shared / "formats/xliff").rglob("*.xlf")):
        root = without_native_code(path.read_bytes())
        declaring = root if root.get("srcLang") else root.find("{*}file")
        source = declaring.get("srcLang") or declaring.get("source-language")
        target = declaring.get("trgLang") or declaring.get("target-language") or "it"
        store = xliff2.Xliff2File if root.get("srcLang") else xliff.xlifffile
        units = store.parsestring(etree.tostring(root)).units
        theirs = words((u.source, u.target) for u in units if u.source and u.target)
        ours = words(read({path: None}, Languages(label_code(source), label_code(target))))
        # Where a unit's sentences are marked, we give them one by one.
        joined = [
            ["".join(side) for side in zip(*filter(all, pairs), strict=True)]
            for pairs in (ours, theirs)
        ]
        assert joined[0] == joined[1], path
        total += len(ours)
    assert total > 400


def test_catalogues_agree_with_polib(shared):
    total = 0
    for path in sorted((shared / "formats/po").glob("*.[pm]o")):
        catalogue = polib.mofile(path) if path.suffix == ".mo" else polib.pofile(path)
        ours = read({path: None}, Languages("en", catalogue.metadata.get("Language", "fr")))
        entries = catalogue.translated_entries()
        singles = [e for e in entries if e.msgstr and "Default:" not in getattr(e, "comment", "")]
        assert {(squash(e.msgid), squash(e.msgstr)) for e in singles} <= set(ours), path
        assert len(ours) == sum(1 + bool(entry.msgid_plural) for entry in entries), path
        total += len(ours)
    assert total > 4000


def test_plural_forms_and_keyed_catalogues(shared):
    russian = read({shared / "formats/po/django.ru.po": None}, Languages("en", "ru"))
    assert {("%(num)d year", "%(num)d год"), ("%(num)d years", "%(num)d лет")} <= set(russian)
    plone = read({shared / "formats/po/plone.de.po": None}, Languages("en", "de"))
    assert not [source for source, _ in plone if source.startswith("label_")]


@pytest.mark.parametrize(
    ("files", "languages", "count", "start"),
    [
        ("jsonl/mafand.en-yor.dev.json", "en yo", None, "--- President Buhari"),
        ("jsonl/mafand.fr-wol.dev.json", "fr wo", None, ""),
        ("tatoeba/cmn.txt", "zh en", 3000, "嗨。"),
        ("paracrawl/v3.en-de.tsv", "de en", 2000, "Rs.: S - C"),
        ("paracrawl/v3.en-cs.tsv", "en cs", 2000, ""),
        ("paracrawl/v3.en-fr.tsv", "en fr", 2000, ""),
        ("tmx/omegat/test-level2.tmx.zip", "en be", 4, "entuv"),
        ("wmt/wmttest2022.liv-en.all.xml", "liv en", 420, ""),
        ("wmt/sample-src-ref.xml", "en ha", 1000, "Jeetendra"),
        ("wmt/test-src.fr.sgm wmt/test-ref.en.sgm", "fr en", 85, "Illhaeusern... enfin"),
    ],
)
def test_other_formats(shared, files, languages, count, start):
    paths, languages = (
        [shared / "formats" / name for name in files.split()],
        Languages(*languages.split()),
    )
    sources, (references, *_) = as_set(parts(dict.fromkeys(paths), languages), languages)
    assert len(sources) == (count or paths[0].read_bytes().count(b"\n"))
    assert sources[0].startswith(start)
    assert all(references)


def test_subtitles(shared):
    for path in (shared / "formats/srt").glob("*.srt"):
        text = " ".join(p.text for p in read_paragraphs(parts({path: None})[0].files[0]))
        assert len(text) > 5000
        assert "-->" not in text
