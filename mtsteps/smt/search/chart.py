"""Chart decoding with cube pruning (Chiang 2007, section 5.3).

A cell holds the translations of one span. A cube is a source's options against the nodes of the
cells that fill its gaps. Spans that start the sentence are also glued together, left to right.
"""

from typing import Any, NamedTuple

import numpy as np

from mtsteps.arrays import Ints, Records
from mtsteps.index import clear, extend_hash
from mtsteps.kernels import f32, i64, inlined, kernel, u32
from mtsteps.lm.automaton import depth, score_word
from mtsteps.smt.features import LANGUAGE_MODELS, MATCHES
from mtsteps.smt.rules.labels import NO_LABEL
from mtsteps.smt.rules.occurrences import GAP
from mtsteps.smt.search.graph import EMPTY, UNORIENTED, Graph, Problem, new_graph, rank, recombine
from mtsteps.smt.search.heap import pop, push
from mtsteps.smt.search.nbest import Lister, list_translations
from mtsteps.smt.search.options import ESTIMATE, GLUE, OWN, symbol_of
from mtsteps.text.vocabulary import END

# The corner is an option, and a rank in each gap's cell. Cell 0 stands for no gap.
CUBE = np.dtype([("option", "u4"), ("stop", "u4"), ("cells", "u4", 2), ("ranks", "u4", 2)])

# A node's first words, whose scores will change with what comes before (Heafield et al. 2011):
# how many, their score so far, and whether the state after them is settled whatever comes.
EDGE = np.dtype([("score", "f4"), ("count", "u2"), ("is_closed", "u2")])


class Chart(NamedTuple):
    ranked: Ints  # [cell, rank]: its nodes
    sizes: Ints
    cubes: Records
    edges: Records  # [node, language model]
    first_words: Ints  # [node, position]


@inlined
def _cell(width: int, start: int, end: int) -> int:
    return start * (width + 1) + end - start


@inlined
def _glued(width: int, end: int) -> int:
    """The cell of the sentence up to `end`. That of no words holds the empty hypothesis."""
    return end * (width + 1)


@inlined
def _fillers_score(problem: Problem, graph: Graph, chart: Chart, cube: Any) -> tuple[float, int]:
    """The score of what fills a corner's gaps, and how many of those have the label asked for."""
    labels, score, matches = problem.options.labels, f32(0), 0
    for gap in range(2):
        node = graph.nodes[chart.ranked[cube.cells[gap], cube.ranks[gap]]]
        wanted = labels[cube.option, 1 + gap]
        score += node.score
        matches += NO_LABEL != wanted == labels[node.option, 0]
    return score + problem.weights[MATCHES] * f32(matches), matches


@inlined
def _offer(problem: Problem, graph: Graph, chart: Chart, number: int) -> None:
    cube = chart.cubes[number]
    score, _ = _fillers_score(problem, graph, chart, cube)
    push(graph.heap, score + problem.options.scores[cube.option, ESTIMATE], number)


@inlined
def _propose(
    problem: Problem, graph: Graph, chart: Chart, group: int, cells: tuple[int, int], count: int
) -> int:
    if not (chart.sizes[cells[0]] and chart.sizes[cells[1]]):
        return count
    cube = chart.cubes[count]
    cube.option, cube.stop = problem.options.groups[group], problem.options.groups[group + 1]
    for gap in range(2):
        cube.cells[gap], cube.ranks[gap] = cells[gap], 0
    _offer(problem, graph, chart, count)
    return count + 1


@inlined
def _score_words(problem: Problem, graph: Graph, chart: Chart, number: int, model: int) -> None:
    """One model's score of a new node's words, and anew of its fillers' first words."""
    models, (symbols, offsets), new = problem.models, problem.options.words, graph.nodes[number]
    state, added, edge = models.roots[model], f32(0), chart.edges[number, model]
    edge.score = edge.count = edge.is_closed = 0
    for i in range(offsets[new.option], offsets[new.option + 1]):
        is_gap = symbols[i] <= GAP
        filler = new.gaps[GAP - symbols[i] if is_gap else 0]
        inner = chart.edges[filler, model]
        for k in range(inner.count if is_gap else 1):
            word = chart.first_words[filler, k] if is_gap else symbols[i]
            score, state = score_word(models.cells, state, symbol_of(models, model, word))
            added += score
            if not edge.is_closed:
                chart.first_words[number, edge.count] = word
                edge.score, edge.count = edge.score + score, edge.count + 1
                is_full = edge.count >= models.orders[model] - 1
                edge.is_closed = is_full or depth(models.cells, state) < edge.count
        if is_gap:
            added -= inner.score
        if is_gap and inner.is_closed:
            state, edge.is_closed = graph.contexts[filler, model].state, True
    graph.contexts[number, model].state, graph.contexts[number, model].score = state, added


@inlined
def _expand(
    problem: Problem, graph: Graph, chart: Chart, cube: Any, number: int, is_last: bool
) -> int:
    """Score a cube's corner as a new node. Returns its key for recombination."""
    models, new = problem.models, graph.nodes[number]
    total, new.matches = _fillers_score(problem, graph, chart, cube)
    new.option, new.way = cube.option, UNORIENTED
    for gap in range(2):
        new.gaps[gap] = chart.ranked[cube.cells[gap], cube.ranks[gap]]
    key = extend_hash(1, problem.options.labels[cube.option, 0])
    for model in range(len(models.roots)):
        _score_words(problem, graph, chart, number, model)
        context, edge = graph.contexts[number, model], chart.edges[number, model]
        if is_last:
            context.score += score_word(models.cells, context.state, END)[0]
        total += problem.weights[LANGUAGE_MODELS + model] * context.score
        key = extend_hash(key, i64(context.state) << 8 | edge.count << 1 | edge.is_closed)
        for k in range(edge.count):
            key = key * 1_000_003 + symbol_of(models, model, chart.first_words[number, k])
    new.score = new.promise = total + problem.options.scores[cube.option, OWN]
    return 0 if is_last else key


@inlined
def _propose_span(
    problem: Problem, graph: Graph, chart: Chart, first: int, start: int, end: int
) -> int:
    found, starts, width = problem.matches
    span, count = (first + start) * width + end - start - 1, 0
    for i in range(starts[span], starts[span + 1]):
        begins, ends = found[i].gap_start, found[i].gap_end
        one = _cell(width, start + begins[0], start + ends[0]) if ends[0] else 0
        other = _cell(width, start + begins[1], start + ends[1]) if ends[1] else 0
        count = _propose(problem, graph, chart, found[i].source, (one, other), count)
    return count


@inlined
def _fill_cell(
    problem: Problem, graph: Graph, chart: Chart, cell: int, count: int, is_last: bool
) -> None:
    """From the `count` cubes in the heap. A corner has one way to it, so it comes only once."""
    clear(graph.states)
    states, (start, size) = 0, divmod(cell, problem.matches.width + 1)
    for number in range(cell * problem.beam, (cell + 1) * problem.beam):
        if not graph.heap[0]:
            break
        best = pop(graph.heap)
        cube = chart.cubes[best]
        graph.nodes[number].start, graph.nodes[number].end = start if size else 0, start + size
        key = _expand(problem, graph, chart, cube, u32(number), is_last)
        states = recombine(graph, u32(number), key, states)
        for gap in range(1, -1, -1):
            if cube.ranks[gap] + 1 < chart.sizes[cube.cells[gap]]:
                chart.cubes[count] = cube
                chart.cubes[count].ranks[gap] += 1
                _offer(problem, graph, chart, count)
                count += 1
            if cube.ranks[gap]:
                break
        cube.option += 1
        if cube.option < cube.stop and not cube.ranks[0] + cube.ranks[1]:
            _offer(problem, graph, chart, best)
    rank(graph, states)
    chart.sizes[cell] = states
    for k in range(states):
        chart.ranked[cell, k] = pop(graph.heap)


@kernel
def _decode(problem: Problem, graph: Graph, chart: Chart, lister: Lister) -> None:
    width = problem.matches.width
    for sentence in range(len(problem.offsets) - 1):
        first = problem.offsets[sentence]
        length = problem.offsets[sentence + 1] - first
        for end in range(1, length + 1):
            widest = min(width, end)
            for size in range(1, widest + 2):  # the spans that end here, and then the glue
                graph.heap[0], is_glue = 0, size > widest
                count = (
                    0 if is_glue else _propose_span(problem, graph, chart, first, end - size, end)
                )
                for cut in range(end - widest, end if is_glue else 0):
                    cells = _glued(width, cut), _cell(width, cut, end)
                    count = _propose(problem, graph, chart, GLUE, cells, count)
                cell = _glued(width, end) if is_glue else _cell(width, end - size, end)
                _fill_cell(problem, graph, chart, cell, count, is_glue and end == length)
        best = i64(chart.ranked[_glued(width, length), 0])
        list_translations(problem, graph, best, sentence, lister)


def decode(problem: Problem, lister: Lister) -> None:
    width, models = problem.matches.width, problem.models
    cells = int(np.diff(problem.offsets).max()) * (width + 1) + 1
    nodes = cells * problem.beam
    cubes = int(np.diff(problem.matches.starts).max()) + width + 2 * problem.beam
    chart = Chart(
        np.empty((cells, problem.beam), np.uint32),
        np.empty(cells, np.int64),
        np.empty(cubes, CUBE),
        np.zeros((nodes, len(models.roots)), EDGE),
        np.empty((nodes, models.orders.max()), np.int32),
    )
    chart.ranked[0, 0], chart.sizes[0], chart.edges["is_closed"][EMPTY] = EMPTY, 1, True
    _decode(problem, new_graph(problem, nodes, cubes), chart, lister)
