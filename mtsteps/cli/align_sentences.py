"""`mtsteps align-sentences`."""

from enum import StrEnum
from typing import Annotated

from typer import Argument, Option

from mtsteps.cli import options
from mtsteps.parallel import available_threads


class BeadFormat(StrEnum):
    tsv = "tsv"
    beads = "beads"
    tmx = "tmx"


def align_sentences(
    source_file: Annotated[str, Argument(help="A document, or a quoted glob.")],
    target_file: Annotated[str, Argument(help="Its translation; globs pair by what * matches.")],
    *,
    source: options.Source,
    target: options.Target,
    method: Annotated[
        str, Option(help="lexical, gale-church, char-align, k-vec, cognates or embeddings.")
    ] = "lexical",
    split: Annotated[
        str, Option(help="`sentences`, or `none` to take a line as a sentence.")
    ] = "sentences",
    dictionary: Annotated[
        list[str] | None, Option(help="Known translations, of words or sentences, in any format.")
    ] = None,
    min_confidence: Annotated[float, Option(help="Print no pair less likely than this.")] = 0.0,
    confidence: Annotated[bool, Option("--confidence", help="Print it in a last column.")] = False,
    gold: Annotated[
        str | None, Option(help="A file or glob of the right beads, to score against.")
    ] = None,
    encoder: Annotated[str | None, Option(help="For `embeddings`, in place of LaBSE.")] = None,
    output_format: Annotated[
        BeadFormat, Option("--format", help="Of the output.")
    ] = BeadFormat.tsv,
    encoding: options.Encoding = None,
    output: options.Output = None,
    threads: options.Threads = None,
) -> None:
    """Pair the sentences of documents and their translations."""
    from mtsteps.align.sentences.settings import SentenceAlignmentSettings
    from mtsteps.cli.corpus import Request, opened
    from mtsteps.cli.sentences import known_pairs, print_aligned

    given = {"method": method, "split": split, "min_confidence": min_confidence}
    settings = SentenceAlignmentSettings.checked(given | ({"encoder": encoder} if encoder else {}))
    known = known_pairs(dictionary or [], source, target)
    request = Request([source_file, target_file], source, target, {"encoding": encoding})
    with opened(request, documents=True, by_line=settings.split == "none") as corpus:
        threads = threads or available_threads()
        print_aligned(corpus, settings, known, gold, output_format, confidence, output, threads)
