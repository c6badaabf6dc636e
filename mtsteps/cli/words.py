"""What `mtsteps align-words` prints."""

from itertools import chain, count, islice
from pathlib import Path

from mtsteps.align.words.aligner import Aligner, Tracer, View
from mtsteps.align.words.evaluation import evaluate
from mtsteps.align.words.links import pharaoh_lines
from mtsteps.align.words.listing import HEADER, WHOLE_UP_TO, lexicon_rows
from mtsteps.arrays import Floats, Ragged
from mtsteps.cli.output import emit
from mtsteps.corpus.settings import ReadSettings
from mtsteps.corpus.streams import Input
from mtsteps.errors import located
from mtsteps.progress import log


def inputs(*paths: Path | None) -> list[Input]:
    return [Input(path, str(path), ReadSettings()) for path in paths if path]


def tracer() -> Tracer:
    numbers = count(1)

    def show(stage: str, view: View, log_likelihood: Floats) -> None:
        forward, reverse = log_likelihood
        heading = (
            f"iteration {next(numbers)}, {stage}: log-likelihood {forward:.4f} of the target, "
            f"{reverse:.4f} of the source, before this table"
        )
        log.info("\n".join([heading, HEADER, *islice(lexicon_rows(view), WHOLE_UP_TO), ""]))

    return show


def print_links(
    aligner: Aligner, links: Ragged, output: Path | None, lexicon: Path | None, gold: Path | None
) -> None:
    emit(pharaoh_lines(links), output)
    if lexicon:
        emit(chain([HEADER], lexicon_rows(aligner.views[-1])), lexicon)
    if gold:
        (file,) = inputs(gold)
        with located(file.name):
            quality = evaluate(links, file.lines(strict=True))
        log.info("precision {:.2%}, recall {:.2%}, AER {:.2%}".format(*quality))
