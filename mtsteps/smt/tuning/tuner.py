"""Tuning: decode the dev set, optimise the weights on all translations seen, and repeat."""

from collections.abc import Iterable, Sequence
from functools import partial
from itertools import zip_longest
from typing import NamedTuple

import numpy as np

from mtsteps.arrays import Ragged, ragged
from mtsteps.errors import UserError
from mtsteps.metrics.bleu import BleuReferences, bleu
from mtsteps.parallel import ordered_map
from mtsteps.progress import log, publish_curve, track
from mtsteps.smt.decoder import Batch, Model, Search
from mtsteps.smt.features import Weights
from mtsteps.smt.settings import TuningSettings
from mtsteps.smt.tuning import mert, mira
from mtsteps.smt.tuning.joining import as_counted
from mtsteps.smt.tuning.pool import Pool, concatenate_pools, merge_pools
from mtsteps.text.protect import mask, mask_like

# Not the system's own beam, so that changing that does not call for tuning again.
BEAM, BEAM_WITH_GAPS = 80, 20
N_BEST = 100
# The first pools show too little of what can go wrong. These rounds go half way, at half the beam.
CAUTIOUS_ROUNDS = 2
PATIENCE = 2  # rounds after those, without a gain
LONGEST = 200  # tokens in a dev sentence
MOST_TOKENS = 100_000  # of the dev set; more would cost time and memory, and gain nothing
OPTIMISERS = {"mira": mira.optimise, "mert": mert.optimise}


class Examples(NamedTuple):
    batch: Batch
    references: BleuReferences


class Tuned(NamedTuple):
    weights: Weights
    curve: list[dict[str, float]]


def prepare(
    model: Model, dev: Iterable[tuple[str, Sequence[str]]], search: Search
) -> list[Examples]:
    """Dev sentences and their references, as the decoder sees them."""
    sentences, references, target = [], [], model.wording.target
    for source, texts in dev:
        masked = mask(source)
        sentence = model.wording.read(masked.text, masked.tags)
        if texts and 0 < len(sentence.words) <= LONGEST:
            sentences.append(sentence)
            references.append(
                [target.truecased(target.tokenise(mask_like(t, masked.spans))) for t in texts]
            )
    if not sentences:
        raise UserError(f"The dev set has no sentence of at most {LONGEST} tokens to tune on.")
    step = 1 + sum(len(sentence.words) for sentence in sentences) // MOST_TOKENS
    sentences, references, examples = sentences[::step], references[::step], []
    for part in model.batches(sentences):
        batch = model.prepare(sentences[part], search)
        columns = list(zip_longest(*references[part]))
        present = np.array([[words is not None for words in column] for column in columns]).T
        numbered = [ragged(batch.words.number(words or []) for words in c) for c in columns]
        counted = [as_counted(own, batch.words) for own in numbered]
        examples.append(Examples(batch, BleuReferences(counted, present)))
    return examples


def _decode(model: Model, weights: Weights, search: Search, size: int, examples: Examples) -> Pool:
    found = model.decode(examples.batch, weights, search, size).found
    offsets, (words, starts), features, *_ = found
    lines = np.repeat(np.arange(len(offsets) - 1), np.diff(offsets))
    counted = as_counted(Ragged(words, starts[: len(lines) + 1]), examples.batch.words)
    statistics = examples.references.statistics(counted, lines)
    return Pool(features, statistics, offsets)


def _improved(
    weights: Weights, pool: Pool, tuner: str, random: np.random.Generator, is_cautious: bool
) -> Weights:
    start = np.array(list(weights.values()))
    vector = OPTIMISERS[tuner](pool, start, random)
    vector = mert.fit_one(pool, vector, list(weights).index("words"))
    if is_cautious:
        vector = (vector + start) / 2
    return dict(zip(weights, vector.tolist(), strict=True))


def tune(
    model: Model,
    dev: Iterable[tuple[str, Sequence[str]]],
    settings: TuningSettings,
    reach: int,
    seed: int,
    threads: int = 1,
) -> Tuned:
    """The weights that gave the best dev BLEU."""
    search = Search(BEAM_WITH_GAPS if model.table.has_gaps else BEAM, reach)
    examples = prepare(model, dev, search)
    weights = best_weights = model.initial_weights
    best, best_round, seen, curve = -1.0, 0, None, []
    round_count = settings.tuning_iterations + 1
    for iteration in track(range(round_count), "tuning", round_count):
        is_last = iteration == settings.tuning_iterations
        own = search._replace(beam=search.beam // 2) if iteration < CAUTIOUS_ROUNDS else search
        decode = partial(_decode, model, weights, own, 1 if is_last else N_BEST)
        parts = track(ordered_map(decode, examples, threads), "decoding dev", len(examples))
        pool = concatenate_pools(list(parts))
        score = float(bleu(pool.statistics[pool.offsets[:-1]].sum(0)))
        log.info(f"round {iteration}: dev BLEU {score:.2f}, on tokens")
        curve.append({"round": iteration, "dev_bleu": round(score, 2)})
        publish_curve(curve)
        if score > best:
            best, best_round, best_weights = score, iteration, weights
        if iteration >= max(best_round, CAUTIOUS_ROUNDS + 1) + PATIENCE:
            break
        if not is_last:
            seen = merge_pools(seen, pool) if seen else pool
            random = np.random.default_rng([seed, iteration])
            weights = _improved(weights, seen, settings.tuner, random, iteration < CAUTIOUS_ROUNDS)
    return Tuned(best_weights, curve)
