import os
from pathlib import Path

import pytest
from hypothesis import settings

pytest.register_assert_rewrite("tests.workflow.pitfalls")
settings.register_profile("quick", max_examples=100, derandomize=True, deadline=None, database=None)
settings.load_profile("quick")


@pytest.fixture
def here(tmp_path, monkeypatch):
    """An empty working directory."""
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.fixture(scope="session")
def shared():
    folder = Path(__file__).parents[2] / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("needs the public data in ../shared/data")
    return folder


def pytest_runtest_setup(item):
    if item.get_closest_marker("slow") and not os.getenv("MTSTEPS_TEST_SLOW"):
        pytest.skip("takes too long for a quick check: set MTSTEPS_TEST_SLOW=1, as CI does")
