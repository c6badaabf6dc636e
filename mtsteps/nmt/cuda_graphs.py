"""CUDA graphs, which launch a fixed sequence of kernels with one call from the host."""

from collections.abc import Callable, Sequence

import torch
from torch import Tensor

from mtsteps.progress import log

REPLAY_TOLERANCE = 1e-3  # relative

type GraphFunction = Callable[[], None]


def _run_on_side_stream(function: GraphFunction, stream: torch.cuda.Stream) -> None:
    stream.wait_stream(torch.cuda.current_stream())
    try:
        with torch.cuda.stream(stream):
            function()
    finally:
        torch.cuda.current_stream().wait_stream(stream)


def measure_changes(function: GraphFunction, state: Sequence[Tensor]) -> Tensor:
    """Run `function`, undo its changes to `state`, and return the norm of each tensor's change."""
    originals = [tensor.detach().clone() for tensor in state]
    try:
        function()
        changes = map(torch.dist, (tensor.detach() for tensor in state), originals)
        return torch.stack(list(changes))
    finally:
        for tensor, original in zip(state, originals, strict=True):
            tensor.detach().copy_(original)


def capture_graph(function: GraphFunction, state: Sequence[Tensor]) -> GraphFunction:
    """Return a faster equivalent of `function`, which modifies only the tensors in `state`.

    A replay accesses the same addresses, so `function` must keep its inputs in tensors that outlive
    it, and must not read a tensor's value on the host. One replay is compared with a direct call;
    if they differ, `function` itself is returned. `state` is left unchanged.
    """
    stream = torch.cuda.Stream()
    random_state = torch.cuda.get_rng_state()
    # This call also compiles kernels and initialises libraries, which a capture cannot do.
    expected = measure_changes(lambda: _run_on_side_stream(function, stream), state)
    graph = torch.cuda.CUDAGraph()
    try:
        # In the default mode, the CUDA calls of NCCL's watchdog thread would abort the capture.
        capture = torch.cuda.graph(graph, stream=stream, capture_error_mode="thread_local")
        with torch.cuda.stream(stream), capture:  # a failed capture may not restore the stream
            function()
        torch.cuda.set_rng_state(random_state)
        actual = measure_changes(graph.replay, state)
        torch.testing.assert_close(actual, expected, rtol=REPLAY_TOLERANCE, atol=0)
    except torch.OutOfMemoryError:
        raise
    except (RuntimeError, AssertionError) as error:
        log.warning(f"A CUDA graph failed its self-check, so training will be slower: {error!r}")
        return function
    return graph.replay
