"""Stack decoding (Koehn 2010, chapter 6), with cube pruning (Huang and Chiang 2007).

Stack n holds hypotheses that cover n source words. Those that cover the same words and end with
the same span are peers. A cube is a list of peers against the options of a span that they may
take next. The cubes wait in a heap under a cheap estimate, and only the best corner is scored.
"""

from typing import Any, NamedTuple

import numpy as np

from mtsteps.arrays import Floats, Ints, Records
from mtsteps.index import clear, extend_hash, find_or_add
from mtsteps.kernels import f32, i64, inlined, kernel, u32, u64
from mtsteps.lm.automaton import score_word
from mtsteps.smt.features import BEFORE, DISCONTINUOUS, DISTORTION, LANGUAGE_MODELS, MONOTONE, SWAP
from mtsteps.smt.search.graph import EMPTY, Graph, Problem, new_graph, rank, recombine
from mtsteps.smt.search.heap import pop, push
from mtsteps.smt.search.nbest import Lister, list_translations
from mtsteps.smt.search.options import ESTIMATE, ORIENTED, OWN, symbol_of
from mtsteps.text.vocabulary import END

SCORED_PER_KEPT = 2  # hypotheses scored, for each that a stack keeps
CUBE = np.dtype(
    [
        ("previous", "u4"),  # the corner: a hypothesis, and an option
        ("option", "u4"),
        ("first", "u4"),  # the span's options
        ("stop", "u4"),
        ("distortion", "f4"),  # weighted
        ("future", "f4"),  # the estimated score of what is left
        ("window", "u4"),
        ("open", "i2"),
        ("start", "i2"),
        ("end", "i2"),
        ("way", "u1"),
    ],
    align=True,
)


class Stacks(NamedTuple):
    leaders: Ints  # [words covered, rank]: the best of each list of peers
    sizes: Ints
    cubes: Records
    spans: Ints  # [start, length - 1]: the span's group of options, or 0
    future: Floats  # [start, end]: the best sum of estimates that covers the span


@inlined
def _estimate_future(problem: Problem, stacks: Stacks, first: int, length: int) -> None:
    """Koehn 2010, section 6.3.3. Inner spans are needed only up to the distortion limit."""
    (found, starts, width), options, future = problem.matches, problem.options, stacks.future
    future[length, length] = 0
    for start in range(length - 1, -1, -1):
        near = min(start + problem.distortion_limit, length)
        for end in range(start, near + 2):
            future[start, end if end <= near else length] = 0 if end == start else -np.inf
        for size in range(1, width + 1):
            span = (first + start) * width + size - 1
            group = found[starts[span]].source if starts[span + 1] > starts[span] else 0
            stacks.spans[start, size - 1] = group
            best = options.scores[options.groups[group]]
            score = best[ESTIMATE] + best[ORIENTED + MONOTONE] + best[ORIENTED + BEFORE + MONOTONE]
            for end in range(min(start + size, near + 1), near + 2 if group else 0):
                end = end if end <= near else length
                future[start, end] = max(future[start, end], score + future[start + size, end])


@inlined
def _future_score(problem: Problem, future: Floats, cube: Any, length: int) -> float:
    """The estimates of the uncovered spans, and the cost of jumping back to the first of them."""
    position, window = i64(cube.open), i64(cube.window)
    score = problem.weights[DISTORTION] * f32(cube.end - position if window else 0)
    start = position
    while window:
        if window & 1:
            score += future[u64(start), u64(position)]
            start = position + 1
        window >>= 1
        position += 1
    return score + future[u64(start), u64(length)]


@inlined
def _step_score(problem: Problem, graph: Graph, cube: Any) -> float:
    """The score of the corner's hypothesis, and of the way from it to the option."""
    scores, previous = problem.options.scores, graph.nodes[cube.previous]
    oriented = (
        scores[previous.option, ORIENTED + BEFORE + cube.way]
        + scores[cube.option, ORIENTED + cube.way]
    )
    return previous.score + cube.distortion + oriented


@inlined
def _offer(problem: Problem, graph: Graph, cube: Any, number: int) -> None:
    scores = problem.options.scores
    estimate = scores[cube.option, ESTIMATE] + scores[cube.option, ORIENTED + BEFORE + MONOTONE]
    push(graph.heap, _step_score(problem, graph, cube) + estimate + cube.future, number)


@inlined
def _propose(
    problem: Problem,
    graph: Graph,
    stacks: Stacks,
    leader: int,
    size: int,
    sentence: tuple[int, int],
    count: int,
) -> int:
    """Make a cube for each span of `size` words that some peers may translate next."""
    previous, limit, bits = graph.nodes[leader], problem.distortion_limit, (1 << size) - 1
    first, length = sentence
    reach = min(limit, problem.walls[first + previous.open])
    for skip in range(min(max(reach - size, 0), length - size - previous.open) + 1):
        start = previous.open + skip
        group, jump = stacks.spans[u64(start), size - 1], abs(start - previous.end)
        if not group or previous.window & (bits << skip) or jump > limit:
            continue
        cube, end = stacks.cubes[u64(count)], start + size
        cube.previous, cube.start, cube.end = leader, start, end
        cube.option = cube.first = problem.options.groups[group]
        cube.stop = problem.options.groups[group + 1]
        cube.open, cube.window = previous.open, previous.window | bits << skip
        while cube.window & 1:
            cube.open, cube.window = cube.open + 1, cube.window >> 1
        cube.way = MONOTONE if not jump else SWAP if end == previous.start else DISCONTINUOUS
        cube.distortion = problem.weights[DISTORTION] * f32(jump)
        cube.future = _future_score(problem, stacks.future, cube, length)
        _offer(problem, graph, cube, count)
        count += 1
    return count


@inlined
def _expand(problem: Problem, graph: Graph, cube: Any, number: int, is_last: bool) -> int:
    """Score a cube's corner as a new hypothesis. Returns its key for recombination."""
    options, models, new = problem.options, problem.models, graph.nodes[number]
    new.previous, new.option, new.way = cube.previous, cube.option, cube.way
    new.start, new.end, new.open, new.window = cube.start, cube.end, cube.open, cube.window
    total = _step_score(problem, graph, cube) + options.scores[cube.option, OWN]
    key = extend_hash(i64(cube.option) << 32 | cube.window, i64(cube.open) << 16 | cube.end)
    first, stop = options.words.offsets[cube.option], options.words.offsets[cube.option + 1]
    for model in range(len(models.roots)):
        state, added = graph.contexts[cube.previous, model].state, f32(0)
        for i in range(first, stop + is_last):
            word = symbol_of(models, model, options.words.values[u64(i)]) if i < stop else END
            score, state = score_word(models.cells, state, word)
            added += score
        graph.contexts[number, model].state, graph.contexts[number, model].score = state, added
        total += problem.weights[LANGUAGE_MODELS + model] * added
        key = key * 1_000_003 + state
    new.score = total
    new.promise = total + cube.future + options.scores[cube.option, ORIENTED + BEFORE + MONOTONE]
    return 0 if is_last else key


@inlined
def _prune(graph: Graph, stacks: Stacks, covered: int, states: int) -> None:
    """Keep the most promising hypotheses, as lists of peers."""
    rank(graph, states)
    clear(graph.states)
    count = 0
    for _ in range(min(states, stacks.leaders.shape[1])):
        number = pop(graph.heap)
        node = graph.nodes[number]
        key = (i64(node.open) << 20 | i64(node.start) << 5 | node.end - node.start) << 32
        peers, node.peer = find_or_add(graph.states, key | node.window, count), EMPTY
        if peers == count:
            stacks.leaders[covered, count] = number
            count += 1
        else:
            graph.nodes[graph.winners[peers]].peer = number
        graph.winners[peers] = number
    stacks.sizes[covered] = count


@inlined
def _fill_stack(
    problem: Problem, graph: Graph, stacks: Stacks, covered: int, sentence: tuple[int, int]
) -> None:
    graph.heap[0] = count = states = 0
    clear(graph.states)
    for size in range(1, min(problem.matches.width, covered) + 1):
        for k in range(stacks.sizes[covered - size]):
            leader = stacks.leaders[covered - size, k]
            count = _propose(problem, graph, stacks, leader, size, sentence, count)
    for number in range(1 + (covered - 1) * problem.beam, 1 + covered * problem.beam):
        if not graph.heap[0]:
            break
        best = pop(graph.heap)
        cube = stacks.cubes[best]
        key = _expand(problem, graph, cube, u32(number), covered == sentence[1])
        states = recombine(graph, u32(number), key, states)
        if cube.option == cube.first and graph.nodes[cube.previous].peer != EMPTY:
            stacks.cubes[count] = cube
            stacks.cubes[count].previous = graph.nodes[cube.previous].peer
            _offer(problem, graph, stacks.cubes[count], count)
            count += 1
        cube.option += 1
        if cube.option < cube.stop:
            _offer(problem, graph, cube, best)
    _prune(graph, stacks, covered, states)


@kernel
def _decode(problem: Problem, graph: Graph, stacks: Stacks, lister: Lister) -> None:
    stacks.leaders[0, 0], stacks.sizes[0] = EMPTY, 1
    for sentence in range(len(problem.offsets) - 1):
        first = problem.offsets[sentence]
        length = problem.offsets[sentence + 1] - first
        _estimate_future(problem, stacks, first, length)
        for covered in range(1, length + 1):
            _fill_stack(problem, graph, stacks, covered, (first, length))
        list_translations(problem, graph, i64(stacks.leaders[length, 0]), sentence, lister)


def decode(problem: Problem, lister: Lister) -> None:
    length, width = int(np.diff(problem.offsets).max()), problem.matches.width
    kept = -(-problem.beam // SCORED_PER_KEPT)
    cubes = kept * width * (problem.distortion_limit + 1) + problem.beam
    stacks = Stacks(
        np.empty((length + 1, kept), np.uint32),
        np.empty(length + 1, np.int64),
        np.empty(cubes, CUBE),
        np.empty((length, width), np.uint32),
        np.empty((length + 1, length + 1), np.float32),
    )
    _decode(problem, new_graph(problem, length * problem.beam, cubes), stacks, lister)
