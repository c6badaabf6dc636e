"""No released name has disappeared. New names may be added freely."""

from pathlib import Path

import pytest

from mtsteps.files import read_json
from tests.compatibility.public_names import (
    EXPERIMENT_COLLECTORS,
    STATIC_COLLECTORS,
    run_experiment,
)

RELEASED_NAMES = read_json(Path(__file__).with_name("public_names.json"))


@pytest.fixture(scope="module")
def experiment_directory(tmp_path_factory):
    directory = tmp_path_factory.mktemp("public-names")
    run_experiment(directory)
    return directory


@pytest.mark.parametrize("group", STATIC_COLLECTORS)
def test_released_names_exist(group):
    assert set(RELEASED_NAMES[group]) - STATIC_COLLECTORS[group]() == set()


@pytest.mark.parametrize("group", EXPERIMENT_COLLECTORS)
def test_released_names_exist_in_an_experiment(group, experiment_directory):
    assert set(RELEASED_NAMES[group]) - EXPERIMENT_COLLECTORS[group](experiment_directory) == set()
