"""Beam search and sampling, over a batch of sentences and with any number of models.

A hypothesis that ends keeps its place in the beam, so a sentence's rows dwindle until it is done.
"""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from mtsteps.arrays import Floats, Ints, Ragged
from mtsteps.hardware import copy_to_device
from mtsteps.nmt.batches import pack_sources, pad_to_tensor
from mtsteps.nmt.beams import Continuations, choose
from mtsteps.nmt.network import Decoding, Network
from mtsteps.nmt.scoring import mixed
from mtsteps.nmt.settings import SearchSettings
from mtsteps.nmt.shortlist import listed_log_probabilities
from mtsteps.text.subwords import END, START, UNKNOWN

TOP_K_BLOCK_SIZE = 64
MIN_BLOCKED_SCORES = 2**22  # below this, extra kernel launches cost more than the blocks save


class Hypothesis(NamedTuple):
    score: float  # the log-probability, divided by the length to the power of the penalty
    tokens: list[int]
    log_probability: float


class Beams(NamedTuple):
    """The live hypotheses."""

    sentences: Ints
    parents: Ints  # their rows at the step before
    scores: Floats
    tokens: Ints  # the last token of each hypothesis
    length: int  # in tokens, with START


class FinishedHypotheses(NamedTuple):
    """The hypotheses that END follows at one step."""

    rows: Ints
    log_probabilities: Floats


def longest_for(sources: Ragged) -> Ints:
    return 3 * sources.lengths + 10


def _next_scores(
    models: Sequence[Network],
    decodings: Sequence[Decoding],
    lists: Ragged | None,
    beams: Beams,
    must_end: Ints,
) -> Tensor:
    """The log of the models' mean probabilities, of the tokens that each row may take."""
    device = models[0].embedding.weight.device
    last = pad_to_tensor(beams.tokens, END, device)
    steps = []
    for model, decoding in zip(models, decodings, strict=True):
        states = decoding.step(last, beams.parents, beams.sentences)
        steps.append(
            listed_log_probabilities(states, model.embedding.weight, lists, beams.sentences)
            if lists
            else model.log_probabilities(states)[: len(beams.parents)]
        )
    scores = mixed(steps)
    scores[:, UNKNOWN] = scores[:, START] = -math.inf
    if beams.length == 1:
        scores[:, END] = -math.inf  # a translation is never empty
    if len(must_end):
        scores[:, END + 1 :].index_fill_(0, copy_to_device(must_end, device), -math.inf)
    return scores


def _chances(sources: Ragged, longest: Ints, seed: int) -> Floats:
    """A sentence's random numbers, [sentence, step], follow from its words and not its batch."""
    generators = (np.random.default_rng([seed, *sources.row(i)]) for i in range(sources.size))
    return np.array([random.random(longest.max() + 1) for random in generators])


def _sampled(scores: Tensor, temperature: float, chances: Floats) -> Tensor:
    totals = (scores.double() / temperature).softmax(-1).cumsum(-1)
    drawn = copy_to_device(chances, scores.device)[:, None] * totals[:, -1:]
    return torch.searchsorted(totals, drawn, right=True)


def select_top_k(scores: Tensor, k: int) -> tuple[Tensor, Tensor]:
    """Return the values and columns of `scores.topk(k)`, reading a large matrix only once.

    The k highest scores lie in the k blocks with the highest maxima, or after the last full block.
    """
    row_count, column_count = scores.shape
    block_count = column_count // TOP_K_BLOCK_SIZE
    if scores.numel() < MIN_BLOCKED_SCORES or block_count < 4 * k:
        return scores.topk(min(k, column_count))
    all_columns = torch.arange(column_count, device=scores.device)
    blocked_count = block_count * TOP_K_BLOCK_SIZE
    maxima = scores[:, :blocked_count].unflatten(1, (block_count, -1)).amax(2)
    block_columns = all_columns[:blocked_count].view(block_count, -1)[maxima.topk(k).indices]
    remaining_columns = all_columns[blocked_count:].expand(row_count, -1)
    columns = torch.cat([block_columns.flatten(1), remaining_columns], 1)
    values, indices = scores.gather(1, columns).topk(k)
    return values, columns.gather(1, indices)


def _continuations(
    beams: Beams, added: Tensor, settings: SearchSettings, chances: Floats | None
) -> tuple[Continuations, Tensor | None]:
    """Where only some columns of `added` are offered, also which those are in each row."""
    words = None
    if chances is not None:
        words = _sampled(added, settings.temperature, chances[beams.sentences, beams.length - 1])
        added = added.gather(1, words)
    elif not added.is_cpu:  # only the best need leave the device
        added, words = select_top_k(added, settings.beam)
    added = added.cpu()
    highest = added.amax(1) if words is None else added[:, 0].contiguous()
    return Continuations(beams.sentences, beams.scores, added.numpy(), highest.numpy()), words


def _backtrack_hypotheses(
    steps: Sequence[tuple[Beams, FinishedHypotheses]], length_penalty: float
) -> list[list[Hypothesis]]:
    """Follow the parents of each finished hypothesis back to the first step."""
    finished: list[list[Hypothesis]] = [[] for _ in steps[0][0].sentences]
    token_matrix = np.empty((sum(len(endings.rows) for _, endings in steps), len(steps)), np.int32)
    rows: Ints = np.empty(0, np.int64)  # of the hypotheses that ended at this step or later
    for beams, endings in reversed(steps):
        rows = np.concatenate([rows, endings.rows])
        token_matrix[: len(rows), beams.length - 1] = beams.tokens[rows]
        rows = beams.parents[rows]
    start = 0
    for beams, endings in reversed(steps):
        end = start + len(endings.rows)
        norm = beams.length**length_penalty
        for sentence, tokens, log_probability in zip(
            beams.sentences[endings.rows].tolist(),
            token_matrix[start:end, 1 : beams.length].tolist(),
            endings.log_probabilities.tolist(),
            strict=True,
        ):
            finished[sentence].append(Hypothesis(log_probability / norm, tokens, log_probability))
        start = end
    return [sorted(hypotheses, reverse=True) for hypotheses in finished]


def _run_search(
    models: Sequence[Network],
    sources: Ragged,
    longest: Ints,
    settings: SearchSettings,
    lists: Ragged | None,
) -> Iterator[tuple[Beams, FinishedHypotheses]]:
    """Yield the live hypotheses of each step, and those of them that end there."""
    size = sources.size
    margin = settings.beam_margin or math.inf
    source = pack_sources(sources, models[0].embedding.weight.device)
    decodings = [model.start(source) for model in models]
    chances = _chances(sources, longest, settings.sampling_seed) if settings.temperature else None
    beam_sizes = np.full(size, settings.beam)
    best_scores = np.full(size, -np.inf)
    beams = Beams(
        np.arange(size), np.arange(size), np.zeros(size, np.float32), np.full(size, START), 1
    )
    while len(beams.sentences):
        must_end = np.flatnonzero(longest[beams.sentences] < beams.length)
        added = _next_scores(models, decodings, lists, beams, must_end)
        ways, words = _continuations(beams, added, settings, chances)
        norm = beams.length**settings.length_penalty
        rows, columns, scores = choose(ways, beam_sizes, best_scores * norm - margin, margin)
        tokens = columns if words is None else words.cpu().numpy()[rows, columns]
        sentences = beams.sentences[rows]
        tokens = lists.values[lists.offsets[sentences] + tokens] if lists else tokens
        has_ended = tokens == END
        np.subtract.at(beam_sizes, sentences[has_ended], 1)
        np.maximum.at(best_scores, sentences[has_ended], scores[has_ended].astype(float) / norm)
        yield beams, FinishedHypotheses(rows[has_ended], scores[has_ended])
        live = ~has_ended
        beams = Beams(sentences[live], rows[live], scores[live], tokens[live], beams.length + 1)


def search(
    models: Sequence[Network],
    sources: Ragged,
    longest: Ints,
    settings: SearchSettings,
    lists: Ragged | None = None,
) -> list[list[Hypothesis]]:
    """Each sentence's finished hypotheses, best first, of at most `longest[sentence]` tokens.

    On a CPU, `lists` may give the only tokens that each sentence can have.
    """
    # In inference mode, autocast would convert every weight again at each step.
    with torch.no_grad() if torch.is_autocast_enabled("cuda") else torch.inference_mode():
        steps = list(_run_search(models, sources, longest, settings, lists))
    return _backtrack_hypotheses(steps, settings.length_penalty)
