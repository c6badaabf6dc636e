import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from mtsteps.arrays import chunks, load_arrays, ragged, save_arrays
from mtsteps.corpus.bitext import Bitext
from mtsteps.index import MISSING, find_all, number


@given(st.lists(st.integers(-(2**63), 2**63 - 1) | st.integers(0, 5)))
def test_the_index_numbers_keys_as_a_dict_would(keys):
    plain = {}
    expected = [plain.setdefault(key, len(plain)) for key in keys]
    ids, index = number(np.array(keys, np.int64))
    assert ids.tolist() == expected
    assert find_all(index, np.arange(8)).tolist() == [plain.get(k, MISSING) for k in range(8)]


def test_the_index_grows():
    keys = np.random.default_rng(0).integers(0, 30_000, 50_000) << 32
    ids, index = number(keys)
    assert (index.keys[ids] == keys).all()
    assert len(index.keys) == len(set(keys.tolist()))


@given(st.lists(st.integers(0, 50)), st.integers(1, 60))
def test_chunks_cover_everything_once(costs, budget):
    runs = chunks(np.array(costs, np.int64), budget)
    assert [i for run in runs for i in range(*run)] == list(range(len(costs)))
    assert all(sum(costs[start : stop - 1]) < budget for start, stop in runs)


def test_arrays_come_back_from_disk(tmp_path):
    save_arrays(tmp_path, Bitext(ragged([[1, 2], [], [3]]), ragged([[], [], []])))
    bitext = load_arrays(tmp_path, Bitext).take(np.array([2, 0]))
    assert [bitext.source.row(i).tolist() for i in range(2)] == [[3], [1, 2]]
    assert bitext.target.lengths.tolist() == [0, 0]
