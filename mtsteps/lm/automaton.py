"""An n-gram model as an automaton, laid out so that a word costs about one read from memory.

A state is a context. It is a run of cells in one array: a header, and then a small hash table of
the words that were seen after it. The state's number is the place of its header. The state of
no context comes first, and has every word.
"""

from typing import Any

import numpy as np

from mtsteps.arrays import Floats, Ints, Ragged, Records, offsets_of, ranges
from mtsteps.errors import UserError
from mtsteps.index import GOLDEN
from mtsteps.kernels import f32, i64, inlined, kernel, u64
from mtsteps.lm.kneser_ney import with_sentence_ends
from mtsteps.lm.ngrams import Ngrams
from mtsteps.text.vocabulary import START

# In a header: the table's size << 4 | the context's length, the back-off weight, the state to
# back off to.
CELL = np.dtype([("word", "i4"), ("score", "f4"), ("next", "i4")])
FREE = -1


@inlined
def depth(cells: Records, state: int) -> int:
    """How many words the state remembers."""
    return cells[state].word & 15


@inlined
def _cell_of(cells: Records, state: int, word: int) -> Any:
    """The place of the word in a state's table; else of a free cell, or of any in a full one."""
    size = cells[state].word >> 4
    slot = i64((u64(word) * GOLDEN) >> u64(33))
    place = u64(state)
    for probe in range(size):
        place = u64(state + 1 + ((slot + probe) & (size - 1)))
        if cells[place].word == word or cells[place].word == FREE:
            break
    return place


@inlined
def score_word(cells: Records, state: int, word: int) -> tuple[float, int]:
    """log P(word | state), and the state after the word."""
    score = f32(0)
    while True:
        cell = cells[_cell_of(cells, state, word)]
        if cell.word == word:
            return score + cell.score, cell.next
        score += cells[state].score
        state = cells[state].next


@kernel
def _lay_out(ngrams: Ngrams, sizes: Ints, states: Ints, cells: Records) -> None:
    """On entry `states` has each context's place; at the end, every n-gram has its next state."""
    for n in range(len(ngrams.starts)):
        for i in range(ngrams.starts[n - 1] if n else 0, ngrams.starts[n]):
            if sizes[i]:
                header = cells[states[i]]
                header.word, header.score = sizes[i] << 4 | n, ngrams.backoff[i]
                header.next = states[ngrams.suffix[i]]
            else:
                states[i] = states[ngrams.suffix[i]]
            if n:
                cell = cells[_cell_of(cells, states[ngrams.context[i]], ngrams.word[i])]
                cell.word = ngrams.word[i]
                cell.score = ngrams.score[i]
                cell.next = states[i]


def no_cells() -> Records:
    return np.empty(0, CELL)


def add_automaton(cells: Records, ngrams: Ngrams) -> tuple[int, int]:
    """Lengthen `cells`, in place, by a model's. Returns its states of no context and after <s>."""
    sizes = np.bincount(ngrams.context[1:], minlength=len(ngrams.word)).astype(np.int32)
    for ids in reversed(ngrams.orders):  # a pruned model has contexts that no word follows
        is_state = (sizes[ids] > 0) | (ngrams.backoff[ids] != 0)
        sizes[ids] = np.maximum(sizes[ids], is_state)
        suffixes = ngrams.suffix[ids][is_state]
        sizes[suffixes] = np.maximum(sizes[suffixes], 1)
    large = np.flatnonzero(sizes > 2)
    sizes[large] = 2 ** np.ceil(np.log2(1.3 * sizes[large]))
    root, states = len(cells), offsets_of(sizes + (sizes > 0))
    if root + states[-1] >= 2**31:
        raise UserError("The language models have too many n-grams. Lower `lm_order`.")
    cells.resize(root + states[-1], refcheck=False)  # with no second copy in memory
    cells["word"][root:] = FREE
    states += root
    _lay_out(ngrams, sizes, states, cells)
    return root, int(states[START + 1])


def as_ngrams(cells: Records, root: int, order: int) -> Ngrams:
    """The model as a list again, but for its suffixes."""
    states, ids, starts = np.array([root]), np.array([0]), [1]
    columns = [(np.zeros(1, np.int32),) * 2 + (np.zeros(1, np.float32),) * 2]
    for n in range(1, order + 1):
        sizes = cells["word"][states] >> 4
        found, contexts = cells[ranges(states + 1, sizes)], np.repeat(ids, sizes)
        taken = np.flatnonzero(found["word"] != FREE)
        taken = taken[np.argsort(found["word"][taken])] if n == 1 else taken
        found, headers = found[taken], cells[found["next"][taken]]
        is_state = headers["word"] & 15 == n
        backoffs = np.where(is_state, headers["score"], f32(0))
        columns.append((contexts[taken].astype(np.int32), found["word"], found["score"], backoffs))
        states, ids = found["next"][is_state], starts[-1] + np.flatnonzero(is_state)
        starts.append(starts[-1] + len(found))
    context, word, score, backoff = map(np.concatenate, zip(*columns, strict=True))
    return Ngrams(context, word, context[:0], score, backoff, np.array(starts))


@kernel
def _score_text(cells: Records, text: Ints, scores: Floats) -> None:
    state = 0
    for i in range(len(text)):
        scores[i], state = score_word(cells, 0 if text[i] == START else state, text[i])


def score_text(ngrams: Ngrams, corpus: Ragged) -> tuple[Ints, Floats]:
    """The words that the model predicts, </s> among them, and the log-probability of each."""
    text = with_sentence_ends(corpus)[1:]
    scores = np.empty(len(text))
    add_automaton(cells := no_cells(), ngrams)
    _score_text(cells, text, scores)
    return text[text != START], scores[text != START]
