"""Documents in one language, as paragraphs."""

import html
import re
import zipfile
from collections.abc import Callable, Iterator, Sequence

import lxml.html
import webencodings
from lxml import etree

from mtsteps.corpus.pairs import Paragraph
from mtsteps.corpus.settings import ReadSettings
from mtsteps.corpus.streams import Input, unpacking
from mtsteps.errors import UserError
from mtsteps.text.characters import squash, unwrap
from mtsteps.text.sentences import split_paragraphs

_BLOCKS = re.compile(
    "address|article|aside|blockquote|body|br|button|caption|d[dlt]|details|div|fieldset|figcaption"
    "|figure|footer|form|h[1-6r]|header|legend|li|main|[ou]l|option|p|section|summary|t[dhr]|table|title"
)
_NOT_PROSE = ("script", "style", "template", "noscript", "svg", "pre", "nav", "rt", "rp")
_WORD = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
_TIME = re.compile(r"<[\d:.]+>")
_CHARSET = re.compile(rb"""(?:<meta[^>]+charset|<\?xml[^>]+encoding)\s*=\s*["']?([\w-]+)""", re.I)
_SENTENCE_END = re.compile(r"[.!?…。！？؟।][\"'”’»」)\]]*$")
LONG_PAUSE = 2000  # milliseconds between subtitles, which no sentence spans


def _html_paragraphs(text: str) -> Iterator[str]:
    parser = lxml.html.HTMLParser(
        encoding="utf-8", remove_comments=True, remove_pis=True, huge_tree=True
    )
    root = etree.fromstring(text.encode(), parser) if text.strip() else None
    if root is None:
        return
    pieces: list[str] = []
    walk = etree.iterwalk(root, events=("start", "end"))
    for event, element in walk:
        if _BLOCKS.fullmatch(element.tag) or element.tag in ("pre", "nav", "html"):
            yield "".join(pieces)
            pieces.clear()
        if event == "end":
            pieces.append(element.tail or "")
        elif element.tag in _NOT_PROSE:
            walk.skip_subtree()
        else:
            pieces.append(element.text or "")


def _html(file: Input) -> Iterator[str]:
    """In the encoding that the page declares, if it declares one."""
    with file.open() as stream:
        declared = _CHARSET.search(stream.read(4096))
    if (
        declared
        and not file.settings.encoding
        and (known := webencodings.lookup(declared[1].decode()))
    ):
        file = file._replace(settings=ReadSettings(encoding=known.codec_info.name))
    return _html_paragraphs(file.text())


def _markdown(file: Input) -> Iterator[str]:
    from markdown_it import MarkdownIt

    text = re.sub(r"\A---\r?\n.*?\n---\r?\n", "", file.text(), flags=re.DOTALL)  # front matter
    return _html_paragraphs(MarkdownIt().enable(["table", "strikethrough"]).render(text))


def _docx(file: Input) -> Iterator[str]:
    """The body's paragraphs, those in tables and text boxes too, with tracked changes accepted."""
    with unpacking(file.name), zipfile.ZipFile(file.zipped()) as archive:
        parser = etree.XMLParser(resolve_entities=False, no_network=True)
        root = etree.fromstring(archive.read("word/document.xml"), parser)
    etree.strip_elements(root, "{*}Fallback", f"{_WORD}moveFrom", f"{_WORD}pPr")
    for hidden in root.findall(f".//{_WORD}r/{_WORD}rPr/{_WORD}vanish"):
        if hidden.get(f"{_WORD}val") not in ("0", "false"):
            hidden.getparent().getparent().clear()
    marks = {f"{_WORD}tab": " ", f"{_WORD}br": " ", f"{_WORD}noBreakHyphen": "-"}
    for paragraph in root.iter(f"{_WORD}p"):
        runs = paragraph.iter(f"{_WORD}t", *marks)
        own = (run for run in runs if next(run.iterancestors(f"{_WORD}p")) is paragraph)
        yield "".join(marks.get(run.tag, run.text or "") for run in own)


def sentence_runs(texts: Sequence[str], times: Sequence[tuple[int, int]]) -> Iterator[slice]:
    """Cues run together until a sentence ends, unless the file hardly marks its sentences."""
    ends = [bool(_SENTENCE_END.search(text)) for text in texts]
    is_punctuated, start = sum(ends) > len(ends) / 5, 0
    for stop in range(1, len(texts) + 1):
        pause = times[stop][0] - times[stop - 1][1] if stop < len(texts) else LONG_PAUSE
        if ends[stop - 1] or pause >= LONG_PAUSE or not is_punctuated:
            yield slice(start, stop)
            start = stop


def no_subtitles(file: Input) -> UserError:
    return UserError(
        f"{file.name} has no subtitles: no line is like 00:00:01,000 --> 00:00:02,000."
    )


def _subtitles(file: Input) -> Iterator[Paragraph]:
    import pysubs2

    cues = pysubs2.SSAFile.from_string(file.text().replace("\r\n", "\n"), format_=file.suffix[1:])
    if not cues:
        raise no_subtitles(file)
    # What follows a blank line is a WebVTT note, or the next cue's name.
    texts = [
        unwrap(html.unescape(_TIME.sub("", cue.plaintext.partition("\n\n")[0]))) for cue in cues
    ]
    for run in sentence_runs(texts, [(cue.start, cue.end) for cue in cues]):
        seconds = cues[run][0].start / 1000, cues[run][-1].end / 1000
        yield Paragraph(unwrap("\n".join(texts[run])), seconds)


READERS: dict[str, Callable[[Input], Iterator[str]]] = {
    **dict.fromkeys([".html", ".htm", ".xhtml"], _html),
    **dict.fromkeys([".md", ".markdown"], _markdown),
    ".docx": _docx,
}


def read_paragraphs(file: Input, by_line: bool = False) -> list[Paragraph]:
    """Any other suffix is plain text. `by_line` keeps each of its lines, even an empty one."""
    if file.suffix in (".srt", ".vtt"):
        return [paragraph for paragraph in _subtitles(file) if paragraph.text]
    if file.suffix in READERS:
        return [Paragraph(text) for text in map(unwrap, READERS[file.suffix](file)) if text]
    text = file.text()
    lines = (
        map(squash, text.removesuffix("\n").split("\n") if text else [])
        if by_line
        else split_paragraphs(text)
    )
    return list(map(Paragraph, lines))
