"""Sentence and word alignment."""

import os
from collections.abc import Iterator, Sequence
from itertools import pairwise
from pathlib import Path
from statistics import fmean

from benchmarks.alignment import DOCUMENTS
from benchmarks.measuring import MTSTEPS, find_peer, lines_of, measure
from benchmarks.stages.experiments import step_seconds
from benchmarks.stages.inputs import WORK, Corpus, corpus_named, run_workflow
from benchmarks.stages.preparing import corpora, tokenised
from benchmarks.stages.tables import speed_table, table
from benchmarks.stages.timing import Arguments, Peer, Row, compiling, ours, seconds
from mtsteps.align.sentences import evaluation as beads
from mtsteps.align.words import evaluation as links
from mtsteps.arrays import ragged
from mtsteps.corpus.formats.documents import read_paragraphs
from mtsteps.corpus.settings import ReadSettings
from mtsteps.corpus.streams import Input
from mtsteps.files import write_lines
from mtsteps.text.sentences import split_sentences

METHODS = ("gale-church", "char-align", "k-vec", "cognates", "lexical")
HANDBOOK = Path(os.getenv("HANDBOOK", "/usr/share/doc/debian-handbook/html"))


def _hunalign(
    peer: str, folder: Path, pairs: Sequence[Sequence[Path]], in_bytes: bool = False
) -> float:
    """It leaves a ladder for each pair, named by the pair's number."""
    write_lines(folder / "empty", [])
    write_lines(folder / "batch", (f"{a}\t{b}\t{i}.ladder" for i, (a, b) in enumerate(pairs)))
    return seconds(folder, [peer, *["-onebyteencoding"] * in_bytes, "-batch", "empty", "batch"])


def _ladder(file: Path, document: str) -> set[beads.Named]:
    rungs = [list(map(int, line.split()[:2])) for line in lines_of(file)] if file.exists() else []
    return {
        (document, tuple(range(a[0], b[0])), tuple(range(a[1], b[1]))) for a, b in pairwise(rungs)
    }


def _f1s(folder: Path, source: str, target: str, peer: str | None) -> Iterator[str]:
    sources, work = sorted(folder.glob("*.src")), WORK / folder.name
    work.mkdir(parents=True, exist_ok=True)
    gold = {b for f in sources for b in beads.parse_beads(lines_of(f.with_suffix(".gold")), f.name)}
    for method in METHODS:
        options = [
            "-s",
            source,
            "-t",
            target,
            "--split",
            "none",
            "--format",
            "beads",
            "--method",
            method,
        ]
        measure(
            [*MTSTEPS, "align-sentences", folder / "*.src", folder / "*.trg", *options],
            work,
            "beads",
        )
        yield f"{beads.evaluate(beads.parse_beads(lines_of(work / 'beads'), ''), gold).f1:.3f}"
    if peer:
        pairs = [(file, file.with_suffix(".trg")) for file in sources]
        _hunalign(peer, work, pairs, in_bytes=source == "zh")
        found = {b for i, f in enumerate(sources) for b in _ladder(work / f"{i}.ladder", f.name)}
    yield f"{beads.evaluate(found, gold).f1:.3f}" if peer else ""


def _handbook_sentences(folder: Path) -> None:
    """hunalign reads only sentences, a line each."""
    for code, place in (("en", "en-US"), ("de", "de-DE")):
        for page in (HANDBOOK / place).glob("*.html"):
            paragraphs = read_paragraphs(Input(page, page.name, ReadSettings()))
            sentences = (
                s for paragraph in paragraphs for s in split_sentences(paragraph.text, code)
            )
            write_lines(folder / f"{page.stem}.{code}", sentences)


def _aligned(
    name: str,
    folder: Path,
    files: Sequence[Path],
    languages: Sequence[str],
    warm_up: Arguments,
    split: str = "none",
) -> Row:
    source, target = languages
    config = {
        "source": source,
        "target": target,
        "systems": {},
        "sentence_alignment": {"split": split},
    }
    config["train"] = {"source": str(files[0]), "target": str(files[1]), "align": True}
    costs = run_workflow(folder, config).query("step in ['read', 'align_sentences']")
    options = ["-s", source, "-t", target, "--split", split, "--threads", "1", "-o", "pairs"]
    return Row(
        name, costs.cpu_s.sum(), *ours(folder, ["align-sentences", *files, *options], warm_up)
    )


def _sentence_rows(data: Path, peer: str | None, warm_up: Arguments) -> Iterator[Row]:
    def beside(row: Row, folder: Path, pairs: Sequence[Sequence[Path]]) -> Row:
        return row._replace(
            peers={"hunalign": Peer(_hunalign(peer, folder, pairs))} if peer else {}
        )

    if HANDBOOK.is_dir():
        _handbook_sentences(folder := WORK / "handbook")
        pairs = [(file, file.with_suffix(".de")) for file in sorted(folder.glob("*.en"))]
        pages = [HANDBOOK / place / "*.html" for place in ("en-US", "de-DE")]
        name = f"handbook en-de, {len(pairs)} pages"
        yield _aligned(
            f"{name} of HTML", folder / "html", pages, ["en", "de"], warm_up, "sentences"
        )
        row = _aligned(
            f"{name} as sentences",
            folder,
            [folder / "*.en", folder / "*.de"],
            ["en", "de"],
            warm_up,
        )
        yield beside(row, folder, pairs)
    else:
        print(
            "the handbook is missing: install debian-handbook, or set $HANDBOOK to its html folder"
        )
    corpus = corpus_named(data, "Guarani")
    row = _aligned(
        f"{corpus}, as one document",
        folder := WORK / "document",
        corpus.files(),
        corpus[1:],
        warm_up,
    )
    yield beside(row, folder, [corpus.files()])


def sentence_alignment(data: Path) -> Iterator[str]:
    small, peer = corpus_named(data, "warm-up"), find_peer("hunalign")
    warm_up: Arguments = [
        "align-sentences",
        *small.files(),
        *small.languages,
        "--split",
        "none",
        "-o",
        "pairs",
    ]
    yield speed_table(_sentence_rows(data, peer, warm_up), compiling(small.folder, warm_up))
    rows = (
        [name, *_f1s(data / "sentalign" / name, *codes, peer)] for name, codes in DOCUMENTS.items()
    )
    yield table(["", *(f"`{method}`" for method in METHODS), "hunalign"], rows)


def _word_peers() -> dict[str, str]:
    """Each one's shell line from `joined` to `links`, by grow-diag-final-and."""
    if not (fast := find_peer("fast_align")):
        return {}
    run = f"'{fast}' -i joined -d -o -v"
    lines = {"fast_align": f"{run} > forward; {run} -r > reverse"}
    if eflomal := find_peer("eflomal-align"):
        lines["eflomal"] = f"'{eflomal}' -i joined -f forward -r reverse --overwrite"
    both = (
        f"'{Path(fast).with_name('atools')}' -i forward -j reverse -c grow-diag-final-and > links"
    )
    return {name: f"set -e; {line}; {both}" for name, line in lines.items()}


def _join(files: Sequence[Path], folder: Path) -> Arguments:
    write_lines(folder / "joined", map(" ||| ".join, zip(*map(lines_of, files), strict=True)))
    return ["align-words", folder / "joined", "--threads", "1", "-o", "links"]


def _aer(folder: Path, gold: Path) -> float:
    rows = ((link.split("-") for link in line.split()) for line in lines_of(folder / "links"))
    found = ragged((int(i) << 16 | int(j) for i, j in row) for row in rows)
    return 100 * links.evaluate(found, lines_of(gold))[2]


def _aers(data: Path, peers: dict[str, str]) -> Iterator[list[str]]:
    folders, work, rates = sorted((data / "wordalign").glob("xlwa-*")), WORK / "xlwa", []
    for folder in folders:
        own = [*MTSTEPS, *_join([folder / "src.txt", folder / "trg.txt"], work)]
        commands: list[Arguments] = [own, *(["sh", "-c", line] for line in peers.values())]
        rates.append(
            [measure(command, work) and _aer(work, folder / "gold.txt") for command in commands]
        )
    names = [*(folder.name.removeprefix("xlwa-") for folder in folders), "mean"]
    for name, row in zip(names, [*rates, list(map(fmean, zip(*rates, strict=True)))], strict=True):
        yield [name, *(f"{rate:.1f}" for rate in row)]


def word_alignment(data: Path) -> Iterator[str]:
    def command(corpus: Corpus) -> Arguments:
        return _join(tokenised(corpus), corpus.folder)

    (warm_up, *timed), peers, rows = corpora(data), _word_peers(), []
    for corpus in timed:
        times = ours(corpus.folder, command(corpus), command(warm_up))
        theirs = {
            name: Peer(seconds(corpus.folder, ["sh", "-c", line])) for name, line in peers.items()
        }
        rows.append(
            Row(str(corpus), step_seconds(corpus, "step == 'align_words'"), *times, "", theirs)
        )
    yield speed_table(rows, compiling(warm_up.folder, command(warm_up)))
    yield table(["", "mtsteps", *peers], _aers(data, peers))
