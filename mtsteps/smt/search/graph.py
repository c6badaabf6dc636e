"""The search graph that both decoders build, with its recombination and pruning."""

from typing import NamedTuple

import numpy as np

from mtsteps.arrays import Floats, Ints, Records
from mtsteps.index import Index, empty_index, find_or_add
from mtsteps.kernels import inlined
from mtsteps.smt.language_models import Automata
from mtsteps.smt.search.heap import new_heap, push
from mtsteps.smt.search.options import GLUE, Matches, Options

EMPTY = 0  # the hypothesis that has translated nothing. In a link between nodes, it means none.
UNORIENTED = 3

NODE = np.dtype(
    [
        ("score", "f4"),
        ("promise", "f4"),  # that, and an estimate for the rest of the sentence
        ("option", "u4"),
        ("previous", "u4"),  # the hypothesis that a phrase follows
        ("gaps", "u4", 2),  # what fills a rule's gaps
        ("rival", "u4"),  # the next best of the nodes recombined with it
        ("peer", "u4"),  # the next best with the same words covered and the same last span
        ("window", "u4"),  # bit k: whether word `open` + k is covered
        ("open", "i2"),  # the first source word not yet covered
        ("start", "i2"),  # the option's source span
        ("end", "i2"),
        ("way", "u1"),  # its orientation after `previous`
        ("matches", "u1"),  # how many of its gaps have what their labels ask for
    ],
    align=True,
)
CONTEXT = np.dtype([("state", "u4"), ("score", "f4")])  # the score is what the node adds


class Problem(NamedTuple):
    options: Options
    matches: Matches
    models: Automata
    weights: Floats
    offsets: Ints  # each sentence's first token
    walls: Ints  # by token: how many words on the next wall is, which no word may cross
    beam: int  # nodes made for each stack or cell
    distortion_limit: int


class Graph(NamedTuple):
    nodes: Records
    contexts: Records  # [node, language model]
    heap: Ints
    states: Index  # of the stack or cell being filled
    winners: Ints  # the best node in each of those states


def new_graph(problem: Problem, nodes: int, cubes: int) -> Graph:
    graph = Graph(
        np.zeros(nodes + 1, NODE),
        np.zeros((nodes + 1, len(problem.models.roots)), CONTEXT),
        new_heap(cubes),
        empty_index(problem.beam),
        np.empty(problem.beam, np.uint32),
    )
    graph.nodes["option"][EMPTY], graph.nodes["start"][EMPTY] = GLUE, -1
    graph.contexts["state"][EMPTY] = problem.models.starts
    return graph


@inlined
def recombine(graph: Graph, number: int, key: int, count: int) -> int:
    """Rank a node among those that no continuation can tell from it: those with its key.

    Only the best goes on; the others remain for n-best lists. Returns the number of states.
    """
    nodes, new, state = graph.nodes, graph.nodes[number], find_or_add(graph.states, key, count)
    if state == count:
        new.rival, graph.winners[state] = EMPTY, number
        return count + 1
    better = nodes[graph.winners[state]]
    if new.score > better.score:
        new.rival, graph.winners[state] = graph.winners[state], number
        return count
    while better.rival != EMPTY and nodes[better.rival].score >= new.score:
        better = nodes[better.rival]
    new.rival, better.rival = better.rival, number
    return count


@inlined
def rank(graph: Graph, count: int) -> None:
    """Leave the winners in the heap, by their promise."""
    graph.heap[0] = 0
    for state in range(count):
        push(graph.heap, graph.nodes[graph.winners[state]].promise, graph.winners[state])
