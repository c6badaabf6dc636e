"""Scoring beads without reading their words: by shape, length, punctuation and time."""

import math
from typing import NamedTuple

import numpy as np

from mtsteps.align.sentences.band import Band
from mtsteps.align.sentences.search import GAPS, LONGEST, NEVER, SHAPES, Beads, Lattice
from mtsteps.align.sentences.sides import CLOSINGS, MARKS, Side, Sides
from mtsteps.arrays import Bools, Floats, Ints
from mtsteps.kernels import kernel
from mtsteps.text.profile import length_scales

# Gale and Church 1993: the priors of their six shapes, and the variance per character.
PUBLISHED_PRIORS = np.log([0.0099, 0.0099, 0.89, 0.089, 0.089, 0.011])
PUBLISHED_VARIANCE = 6.8

FIRST_PRIORS = np.array(
    [1, 1, 0.75, 0.09, 0.09, 0.02, 0.015, 0.015, 0.004, 0.004, 0.004, 0.004, 0.001, 0.001, 0.001]
)
GAP, GAP_OPENING = -1.0, -3.0  # a run of gaps costs less than as many single ones
FREEDOM = 5  # of Student's t: free translations are far commoner than a normal curve allows
PRIOR_BEADS = 50  # the weight of the first guesses against what is counted


class Habits(NamedTuple):
    """How a collection of documents was translated."""

    scales: Floats  # for each side, what turns its lengths into those of the wordier language
    variance: float
    priors: Floats  # log, by shape
    joins: Floats  # [side, closing]: log-odds that a bead goes on after a sentence that ends so
    endings: Floats  # [closing, closing]: log-odds of a bead's two sides ending so together
    delay: float  # of the target's subtitles, in seconds
    delay_spread: float


def first_habits(sides: Sides) -> Habits:
    """The ratio of lengths is the documents' own, unless they differ much in sentences too."""
    (source, m), (target, n) = ((side.ends[-1] + 1, len(side.ends)) for side in sides)
    ratio = target / source
    if max(m / n, n / m) > 1.6 and min(m, n) > 20:  # part of one side is missing
        ratio = ratio * m / n
    closings = np.arange(CLOSINGS)
    ends_paragraph = closings >= 2 * MARKS
    endings = 0.5 * np.equal.outer(ends_paragraph, ends_paragraph) - 0.5
    joins = np.tile(-0.7 * ends_paragraph, (2, 1))
    return Habits(
        length_scales(ratio), PUBLISHED_VARIANCE, np.log(FIRST_PRIORS), joins, endings, 0.0, 3.0
    )


def _log_odds(counts: Floats | Ints, expected: Floats, prior: float) -> Floats:
    return np.log((counts + prior) / (expected + prior))


def _learn_lengths(sides: Sides, beads: Beads, matches: Bools) -> tuple[Floats, float]:
    """The sides' scales, and the variance per character."""
    source = np.diff(sides.source.ends[beads.path.source])[matches]
    target = np.diff(sides.target.ends[beads.path.target])[matches]
    scales = length_scales(float((target.sum() + 1) / (source.sum() + 1)))
    source, target = source * scales[0], target * scales[1]
    variance = 1.9 * np.median((source - target) ** 2 / ((source + target) / 2 + 1))
    return scales, max(float(variance), 1.5)


def _learn_joins(side: Side, cuts: Ints, matches: Bools) -> Floats:
    seen = np.bincount(side.closings[np.repeat(matches, np.diff(cuts))], minlength=CLOSINGS)
    closed = np.bincount(side.closings[cuts[1:][matches] - 1], minlength=CLOSINGS)
    share = closed.sum() / seen.sum()
    return _log_odds(seen - closed, seen * (1 - share), 3) - _log_odds(closed, seen * share, 3)


def _learn_endings(source: Ints, target: Ints) -> Floats:
    """From the closings of each bead's two sides."""
    together = np.zeros((CLOSINGS, CLOSINGS))
    np.add.at(together, (source, target), 1)
    return _log_odds(together, np.outer(together.sum(1), together.sum(0)) / together.sum(), 3)


def _learn_delay(delays: Floats) -> tuple[float, float]:
    """The usual one, and their spread."""
    delays = delays[np.isfinite(delays)]
    if not len(delays):
        return 0.0, np.inf
    delay = float(np.median(delays))
    return delay, float(np.median(np.abs(delays - delay))) + 0.5


def learn_habits(sides: Sides, beads: Beads, sure: Bools, old: Habits) -> Habits:
    matches = beads.shapes >= GAPS
    if (sure & matches).sum() < 10:
        return old
    scales, variance = _learn_lengths(sides, beads, matches)
    counts = np.bincount(beads.shapes[matches], minlength=len(SHAPES)) + PRIOR_BEADS * FIRST_PRIORS
    priors = np.log(counts / counts[GAPS:].sum())
    joins = [_learn_joins(s, cuts, matches) for s, cuts in zip(sides, beads.path, strict=True)]
    i, j = (cuts[1:][matches] - 1 for cuts in beads.path)  # each match's last sentences
    endings = _learn_endings(sides.source.closings[i], sides.target.closings[j])
    delay, spread = _learn_delay(sides.target.times[j] - sides.source.times[i])
    return Habits(scales, variance, priors, np.array(joins), endings, delay, spread)


def _span_scores(side: Side, scale: float, joins: Floats) -> Floats:
    """[end, sentences]: the part of a bead's score that depends on one side alone.

    That is half of how unlikely its length is by chance (under a gamma distribution), and how
    likely its sentences are to be joined. It is NEVER across the end of a document.
    """
    ends, lengths = side.ends * scale, np.append(np.diff(side.ends) * scale, [40, 160])
    unit = lengths.var() / lengths.mean()
    joined = np.append(0, np.cumsum(joins[side.closings]))
    scores = np.full((len(ends), LONGEST + 1), NEVER)
    for n in range(1, min(LONGEST + 1, len(ends))):
        length, form = ends[n:] - ends[:-n] + 5, n * lengths.mean() / unit
        chance = (
            (form - 1) * np.log(length) - length / unit - form * math.log(unit) - math.lgamma(form)
        )
        score = joined[n - 1 : -1] - joined[:-n] - np.maximum(chance, -11) / 2
        is_whole = side.documents[n - 1 :] == side.documents[: len(ends) - n]
        scores[n:, n] = np.where(is_whole, score, NEVER)
    return scores


@kernel
def length_cost(source: float, target: float) -> float:
    """Gale and Church's: -log of the chance that lengths differ by this much or more."""
    mean = (source + target) / 2
    x = abs(source - target) / math.sqrt(2 * PUBLISHED_VARIANCE * mean) if mean > 0 else 0.0
    if x < 20:
        return -math.log(math.erfc(x))
    return x * x + math.log(x * math.sqrt(math.pi))  # erfc would underflow


@kernel
def _length_density(source: float, target: float, variance: float) -> float:
    """The log-density of the difference in length, under Student's t."""
    spread = variance * ((source + target) / 2 + 5)
    tail = 1 + (source - target) ** 2 / (FREEDOM * spread)
    return -0.97 - math.log(spread * tail ** (FREEDOM + 1)) / 2


@kernel
def _score(
    sides: Sides, habits: Habits, source_spans: Floats, target_spans: Floats, lattice: Lattice
) -> None:
    (source, target), band, scores = sides, lattice.band, lattice.scores
    is_published = scores.shape[1] == len(PUBLISHED_PRIORS)
    for i in range(len(band.low)):
        for j in range(band.low[i], band.high[i]):
            cell, closing = band.offsets[i] + j - band.low[i], NEVER
            if i and j and source.documents[i - 1] == target.documents[j - 1]:
                closing = habits.endings[source.closings[i - 1], target.closings[j - 1]]
                lag = abs(target.times[j - 1] - source.times[i - 1] - habits.delay)
                if habits.delay_spread < 10 and lag >= 0:
                    closing += 1 - min(lag / habits.delay_spread / 2, 4)
            for shape in range(scores.shape[1]):
                m, n = SHAPES[shape, 0], SHAPES[shape, 1]
                rest = closing + source_spans[i, m] + target_spans[j, n] if shape >= GAPS else 0.0
                if rest < NEVER / 2 or i < m or not band.low[i - m] <= j - n < band.high[i - m]:
                    scores[cell, shape] = NEVER
                    continue
                first = (source.ends[i] - source.ends[i - m]) * habits.scales[0]
                second = (target.ends[j] - target.ends[j - n]) * habits.scales[1]
                if is_published:
                    scores[cell, shape] = PUBLISHED_PRIORS[shape] - length_cost(first, second)
                elif shape < GAPS:
                    scores[cell, shape] = GAP
                else:
                    scores[cell, shape] = (
                        habits.priors[shape]
                        + rest
                        + _length_density(first, second, habits.variance)
                    )


def length_lattice(sides: Sides, habits: Habits, band: Band, as_published: bool) -> Lattice:
    """A bead's score is its log-odds against its sentences being unrelated."""
    width = len(PUBLISHED_PRIORS if as_published else SHAPES)
    lattice = Lattice(
        band, np.empty((band.offsets[-1], width), np.float32), 0.0 if as_published else GAP_OPENING
    )
    source_spans, target_spans = map(_span_scores, sides, habits.scales, habits.joins, strict=True)
    _score(sides, habits, source_spans, target_spans, lattice)
    return lattice
