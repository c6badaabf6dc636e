import numpy as np
import pytest

from mtsteps.arrays import ragged
from mtsteps.errors import UserError
from mtsteps.smt.rules.parsing import parsed_syntax

spacy = pytest.importorskip("spacy", reason="needs the `syntax` extra")

WORDS = ["the", "dog", "bites", "a", "man", "￭."]


def test_subtrees_are_constituents(tmp_path):
    spacy.util.fix_random_seed(0)
    pipeline, words = spacy.blank("en"), [word.strip("￭") for word in WORDS]
    pipeline.add_pipe("parser", config={"min_action_freq": 1})
    tree = {"heads": [1, 2, 2, 4, 2, 2], "deps": ["det", "subj", "ROOT", "det", "obj", "punct"]}
    examples = [spacy.training.Example.from_dict(spacy.tokens.Doc(pipeline.vocab, words), tree)]
    pipeline.initialize(lambda: examples)
    for _ in range(40):
        pipeline.update(examples)
    pipeline.to_disk(tmp_path)
    syntax = parsed_syntax(ragged([range(6), [], range(6)]), WORDS, str(tmp_path))
    labels = syntax.label_spans(np.array([0, 9, 8, 6]), np.array([2, 2, 3, 6]))
    assert [syntax.label_names()[n] for n in labels] == ["subjP", "objP", "ROOT..obj", "ROOTP"]


def test_a_pipeline_without_a_parser_is_refused(tmp_path):
    spacy.blank("en").to_disk(tmp_path)
    with pytest.raises(UserError, match="has no dependency parser"):
        parsed_syntax(ragged([range(6)]), WORDS, str(tmp_path))
