"""Systems that the released code stored in format 1 still load, and give the same outputs."""

from pathlib import Path

import numpy as np
import pytest

import mtsteps
from mtsteps.files import read_json

FIXTURES = Path(__file__).parent / "format1"
CASES = read_json(FIXTURES / "expected.json")
RELEASED_TYPES = {
    *("dictionary", "example", "word", "phrase", "hierarchical", "syntax"),
    *("rnn", "transformer", "multilingual", "ensemble", "rerank", "pivot"),
}
SCORE_TOLERANCE = 0.002  # processors differ in the order of float32 sums


@pytest.mark.parametrize("case", CASES.values(), ids=CASES)
def test_stored_system_gives_recorded_outputs(case):
    system = mtsteps.load(FIXTURES / case["system"], threads=1, **case["options"])
    assert system.translate(case["sources"]) == case["translations"]
    best_scores = [best.score for (best,) in system.n_best(case["sources"], 1)]
    assert best_scores == pytest.approx(case["best_scores"], abs=SCORE_TOLERANCE)
    assert system.is_neural == ("log_probabilities" in case)
    if system.is_neural:
        log_probabilities = system.score(case["sources"], case["translations"])
        assert log_probabilities == pytest.approx(case["log_probabilities"], abs=SCORE_TOLERANCE)


def test_fixtures_cover_every_released_type_a_glossary_and_a_shortlist():
    manifests = [read_json(FIXTURES / case["system"] / "system.json") for case in CASES.values()]
    assert {manifest["format"] for manifest in manifests} == {1}
    assert {manifest["type"] for manifest in manifests} == RELEASED_TYPES
    assert any("glossary" in manifest["parts"] for manifest in manifests)
    assert len(np.load(FIXTURES / "transformer-shortlist/shortlist/translations/values.npy"))
