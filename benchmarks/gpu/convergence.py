"""Train the larger sizes on Europarl with every default, and check that they converge."""

from collections.abc import Iterator
from functools import partial

from benchmarks.gpu.context import Context, Row, format_result, measure_seconds, translate_sources
from benchmarks.gpu.corpora import EUROPARL

SIZES = ["medium", "base", "big"]
MIN_DEV_BLEU = 25  # a run that diverges or collapses scores far less


def measure_convergence(context: Context) -> Iterator[Row]:
    corpus = context.load_corpus(EUROPARL)
    for size in SIZES:
        seconds, trainer = measure_seconds(partial(context.train_network, corpus, size))
        translations = translate_sources([trainer.best], context.hardware, corpus.dev.source)
        bleu = corpus.compute_dev_bleu(translations)
        losses = [row["dev_loss"] for row in trainer.curve]
        quartiles = [losses[len(losses) * quarter // 4 - 1] for quarter in range(1, 5)]
        yield {
            "size": size,
            "learning_rate": f"{trainer.recipe.learning_rate:.2g}",
            "steps": f"{trainer.step:,}",
            "seconds": f"{seconds:.0f}",
            "dev loss after each quarter": ", ".join(f"{loss:.2f}" for loss in quartiles),
            "dev BLEU": f"{bleu:.1f}",
            "result": "not checked"
            if context.is_smoke_test
            else format_result(bleu > MIN_DEV_BLEU),
        }
