"""A line's statistics: BLEU's, chrF's and TER's, side by side. Any score is of a sum of them."""

from collections.abc import Sequence

from mtsteps.arrays import Floats
from mtsteps.metrics import bleu, chrf, ter

Texts = Sequence[Sequence[str]]  # [system or reference][line]

METRICS = {"bleu": "BLEU", "chrf": "chrF", "ter": "TER"}
BLEU_COLUMNS = slice(0, 2 + 2 * bleu.ORDER)
CHRF_COLUMNS = slice(BLEU_COLUMNS.stop, BLEU_COLUMNS.stop + 3 * chrf.ORDER)


def referenced(references: Texts) -> list[int]:
    """The lines that are scored. A blank reference is a missing one."""
    return [i for i, row in enumerate(zip(*references, strict=True)) if "".join(row).strip()]


def scores(statistics: Floats) -> dict[str, Floats]:
    return {
        "bleu": bleu.bleu(statistics[..., BLEU_COLUMNS]),
        "chrf": chrf.chrf(statistics[..., CHRF_COLUMNS]),
        "ter": ter.ter(statistics[..., CHRF_COLUMNS.stop :]),
    }


def bleu_parts(totals: Floats) -> dict[str, float]:
    precisions = 100 * bleu.precisions(totals[BLEU_COLUMNS])
    return {f"precision_{n}": share for n, share in enumerate(precisions.tolist(), 1)} | {
        "brevity_penalty": float(bleu.brevity_penalty(totals)),
        "length_ratio": totals[0] / max(totals[1], 1),
    }
