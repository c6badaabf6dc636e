"""Errors in one of the processes that torchrun starts. This module is also their entry point."""

import signal

import pytest
import torch

from mtsteps.errors import GpuMemoryError, UserError
from mtsteps.source_code import ROOT
from mtsteps.steps.job import Job
from mtsteps.steps.torchrun import run_in_processes


def train(job, team):
    if team.rank == 1:
        raise GpuMemoryError("GPU 1 is full.")
    team.all_reduce(torch.zeros(1))


@pytest.mark.slow
def test_out_of_memory_on_a_later_rank_reaches_the_user(tmp_path, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(ROOT))
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "")
    monkeypatch.setattr(signal, "signal", lambda *_: None)
    with pytest.raises(UserError, match="GPU 1 is full"):
        run_in_processes("tests.nmt.test_processes", Job({}, {}, [], tmp_path, 2), 2)
