"""The best derivations in a search graph (Koehn 2010, section 9.1.2), for both decoders.

A derivation is a tree of nodes, listed from its root. Each but the best is a detour from an
earlier one: the same up to some node, then that node's rival, and the best choices after it.
"""

from typing import NamedTuple

import numpy as np

from mtsteps.arrays import Floats, Ints, Ragged
from mtsteps.index import Index, clear, empty_index, extend_hash, find_or_add
from mtsteps.kernels import i64, inlined, kernel
from mtsteps.smt.features import BEFORE, DISTORTION, LANGUAGE_MODELS, MATCHES, REORDERING
from mtsteps.smt.rules.occurrences import GAP
from mtsteps.smt.search.graph import EMPTY, UNORIENTED, Graph, Problem
from mtsteps.smt.search.heap import new_heap, pop, push

PATHS_PER_TRANSLATION = 8  # many derivations say the same words


class Translations(NamedTuple):
    """Different translations of each sentence of a batch, best first."""

    offsets: Ints  # each sentence's first
    words: Ragged
    features: Floats
    step_offsets: Ints  # by sentence
    steps: Ints  # of its best derivation: option, start, end, and each gap's start and end


class Lister(NamedTuple):
    found: Translations
    size: int  # translations wanted of each sentence
    paths: Ints  # [derivation, position]: its nodes
    scores: Floats  # by derivation
    heap: Ints  # of detours, each a cell of `paths`
    waiting: Ints  # a stack of words, and of nodes as ~number
    texts: Index  # the hashes of the sentence's translations so far


def new_lister(problem: Problem, size: int) -> Lister:
    count, tokens = len(problem.offsets) - 1, int(problem.offsets[-1])
    nodes = 2 * int(np.diff(problem.offsets).max())  # a rule has a source word, but for the glue
    longest = int(problem.options.words.lengths.max())
    paths = np.empty((1 + (size - 1) * PATHS_PER_TRANSLATION, nodes), np.uint32)
    found = Translations(
        np.zeros(count + 1, np.int64),
        Ragged(np.empty(size * tokens * longest, np.int32), np.zeros(size * count + 1, np.int64)),
        np.zeros((size * count, len(problem.weights)), np.float32),
        np.zeros(count + 1, np.int64),
        np.empty((2 * tokens, 7), np.int32),
    )
    waiting = np.empty(nodes * longest, np.int64)
    scores = np.empty(len(paths), np.float32)
    return Lister(found, size, paths, scores, new_heap(paths.size), waiting, empty_index(size))


def listed(lister: Lister) -> Translations:
    """What was found, without the spare room."""
    offsets, (words, word_offsets), features, step_offsets, steps = lister.found
    word_offsets = word_offsets[: offsets[-1] + 1]
    texts = Ragged(words[: word_offsets[-1]].copy(), word_offsets)
    return Translations(offsets, texts, features[: offsets[-1]], step_offsets, steps)


@inlined
def _walk(
    problem: Problem, graph: Graph, lister: Lister, root: int, path: int, detour: int, end: int
) -> tuple[int, int, int]:
    """Note a derivation's nodes, its words from `end` on, and its own detours.

    Returns its number of nodes, the end of its words, and their hash.
    """
    (symbols, offsets), paths, waiting = problem.options.words, lister.paths, lister.waiting
    parent, turn = divmod(detour, paths.shape[1]) if path else (0, -1)
    waiting[0], height, position, text = ~root, 1, 0, 0
    while height:
        height -= 1
        if waiting[height] >= 0:
            lister.found.words.values[end] = waiting[height]
            end, text = end + 1, extend_hash(text, waiting[height])
            continue
        number = ~waiting[height] if position > turn else i64(paths[parent, position])
        if position == turn:
            left, number = graph.nodes[number], i64(graph.nodes[number].rival)
            lister.scores[path] = lister.scores[parent] - left.score + graph.nodes[number].score
        paths[path, position], node = number, graph.nodes[number]
        if position >= turn and node.rival != EMPTY:
            loss = node.score - graph.nodes[node.rival].score
            push(lister.heap, lister.scores[path] - loss, path * paths.shape[1] + position)
        position += 1
        for i in range(offsets[node.option + 1] - 1, offsets[node.option] - 1, -1):
            waiting[height] = symbols[i] if symbols[i] >= 0 else ~i64(node.gaps[GAP - symbols[i]])
            height += waiting[height] != ~EMPTY
        waiting[height] = ~i64(node.previous)
        height += node.previous != EMPTY
    return position, end, text


@inlined
def _add_features(problem: Problem, graph: Graph, number: int, features: Floats) -> None:
    node, options, models = graph.nodes[number], problem.options, graph.contexts.shape[1]
    for k in range(models):
        features[LANGUAGE_MODELS + k] += graph.contexts[number, k].score
    for k in range(models, options.features.shape[1]):
        features[LANGUAGE_MODELS + k] += options.features[node.option, k]
    features[MATCHES] += node.matches
    if node.way != UNORIENTED:
        previous, before = graph.nodes[node.previous], BEFORE + node.way
        features[DISTORTION] += abs(node.start - previous.end)
        features[REORDERING + node.way] += options.reordering[node.option, node.way]
        features[REORDERING + before] += options.reordering[previous.option, before]


@inlined
def _note_steps(graph: Graph, lister: Lister, sentence: int, count: int) -> None:
    first = lister.found.step_offsets[sentence]
    lister.found.step_offsets[sentence + 1] = first + count
    for position in range(count):
        node, step = graph.nodes[lister.paths[0, position]], lister.found.steps[first + position]
        step[0], step[1], step[2] = node.option, node.start, node.end
        for gap in range(2):
            filler = graph.nodes[node.gaps[gap]]
            step[3 + 2 * gap], step[4 + 2 * gap] = filler.start, filler.end


@kernel
def list_translations(
    problem: Problem, graph: Graph, best: int, sentence: int, lister: Lister
) -> None:
    found, texts = lister.found, lister.texts
    row = first = found.offsets[sentence]
    lister.heap[0] = lister.scores[0] = 0
    clear(texts)
    for path in range(len(lister.paths)):
        if row - first == lister.size or (path and not lister.heap[0]):
            break
        detour, start = pop(lister.heap) if path else 0, found.words.offsets[row]
        count, end, text = _walk(problem, graph, lister, best, path, detour, start)
        if not path:
            _note_steps(graph, lister, sentence, count)
        if find_or_add(texts, text, row - first) == row - first:  # these words are new
            for position in range(count):
                _add_features(problem, graph, lister.paths[path, position], found.features[row])
            row += 1
            found.words.offsets[row] = end
    found.offsets[sentence + 1] = row
