"""`mtsteps align-words`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from mtsteps.cli import options
from mtsteps.errors import UserError
from mtsteps.parallel import available_threads


def align_words(
    source_file: Annotated[
        Path, Argument(exists=True, dir_okay=False, help="Tokenised text, or lines of `a ||| b`.")
    ],
    target_file: Annotated[
        Path | None, Argument(exists=True, dir_okay=False, help="Its translation.")
    ] = None,
    model: Annotated[str | None, Option(help="hmm (the default), ibm1 or ibm2.")] = None,
    iterations: Annotated[int | None, Option(help="EM iterations of each model.")] = None,
    agreement: Annotated[bool | None, Option(help="Train the two directions together.")] = None,
    prefixes: Annotated[
        str | None, Option(help="A model for each of these lengths, as 4,0; 0 is whole words.")
    ] = None,
    cognates: Annotated[bool | None, Option(help="Favour words that are spelt alike.")] = None,
    symmetrise: Annotated[
        str | None, Option(help="posterior, grow-diag-final-and, intersection, union and others.")
    ] = None,
    threshold: Annotated[float | None, Option(help="The least posterior of a link.")] = None,
    gold: Annotated[
        Path | None,
        Option(exists=True, dir_okay=False, help="Right links of the first lines: reports AER."),
    ] = None,
    lexicon: Annotated[
        Path | None, Option(dir_okay=False, help="Write the word pairs' probabilities here.")
    ] = None,
    trace: Annotated[
        bool, Option("--trace", help="Show the table and likelihood after each iteration.")
    ] = False,
    save: Annotated[
        Path | None, Option(file_okay=False, help="Keep the model in this folder.")
    ] = None,
    load: Annotated[
        Path | None, Option(exists=True, file_okay=False, help="Apply a saved model; train none.")
    ] = None,
    output: options.Output = None,
    threads: options.Threads = None,
) -> None:
    """Link the words of sentence pairs: a line of `0-0 1-2` for each line."""
    from mtsteps.align.words.aligner import Aligner, train_and_align
    from mtsteps.align.words.settings import WordAlignmentSettings
    from mtsteps.cli import words
    from mtsteps.corpus.tokenised import read_tokenised

    training = {
        "model": model,
        "iterations": iterations,
        "agreement": agreement,
        "cognates": cognates,
        "prefixes": prefixes.split(",") if prefixes else None,
    }
    decoding = {"symmetrise": symmetrise, "threshold": threshold}
    given = {name: value for name, value in (training | decoding).items() if value is not None}
    settings, threads = WordAlignmentSettings.checked(given), threads or available_threads()
    if load and (trace or save or given.keys() - decoding.keys()):
        raise UserError("--load trains nothing: it takes only --symmetrise and --threshold.")
    bitext, spellings = read_tokenised(words.inputs(source_file, target_file), threads)
    if load:
        aligner = Aligner.load(load)
        aligner = aligner._replace(settings=aligner.settings.model_copy(update=given))
        links = aligner.align(bitext, spellings, threads)
    else:
        aligner, links = train_and_align(
            bitext, spellings, settings, threads, words.tracer() if trace else None
        )
    words.print_links(aligner, links, output, lexicon, gold)
    if save:
        aligner.save(save)
