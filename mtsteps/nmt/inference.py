"""Search and scoring over any number of sentences, in batches that suit the device."""

from collections.abc import Callable, Iterable, Sequence
from functools import partial

import numpy as np
import torch

from mtsteps.arrays import Ints, Ragged, chunks
from mtsteps.corpus.bitext import Bitext
from mtsteps.errors import GpuMemoryError
from mtsteps.hardware import Hardware
from mtsteps.nmt.network import Network
from mtsteps.nmt.scoring import score_pairs
from mtsteps.nmt.search import Hypothesis, longest_for, search
from mtsteps.nmt.settings import SearchSettings
from mtsteps.nmt.shortlist import Shortlist
from mtsteps.parallel import ordered_map
from mtsteps.progress import track

# A sentence's cost is its number of source subwords times the beam size.
CPU_BATCH_COST = 20_000
MAX_GPU_BATCH_COST = 1_000_000
GPU_MEMORY_FRACTION = 0.5  # of the free memory
MIN_COSTED_LENGTH = 12
MIN_COSTED_BEAM = 3  # with more sentences in a batch, the encoder outgrows a CPU's cache
SCORING_COST = 5  # per subword


def get_batch_cost(networks: Sequence[Network]) -> int:
    """Return the total cost of the sentences in one batch."""
    device = networks[0].embedding.weight.device
    if device.type == "cpu":
        return CPU_BATCH_COST
    byte_count = 0  # per unit of cost
    for network in networks:
        shape = network.shape
        byte_count += 12 * shape.width * (shape.decoder_layers + 1)  # cached keys and values
        byte_count += 12 * shape.vocabulary_size // MIN_COSTED_LENGTH  # three copies of the logits
    cached_bytes = torch.cuda.memory_reserved(device) - torch.cuda.memory_allocated(device)
    free_bytes = torch.cuda.mem_get_info(device)[0] + cached_bytes
    return max(1, min(MAX_GPU_BATCH_COST, int(GPU_MEMORY_FRACTION * free_bytes / byte_count)))


def run_within_memory[T](function: Callable[[Ints], Iterable[T]], indices: Ints) -> list[T]:
    """Apply `function` to `indices`, or to their halves if the GPU runs out of memory."""
    try:
        return list(function(indices))
    except torch.OutOfMemoryError:  # its traceback holds the tensors until this block ends
        if len(indices) == 1:
            raise GpuMemoryError(
                "The GPU ran out of memory on a single sentence. Lower `beam`, stop the other "
                "programs that use the GPU, or set CUDA_VISIBLE_DEVICES= to use the CPU."
            ) from None
    parts = np.array_split(indices, 2)
    return [result for part in parts for result in run_within_memory(function, part)]


class BatchRunner:
    """Runs `networks`, an ensemble if there are several. Results are in the order of the input."""

    def __init__(self, networks: Sequence[Network], hardware: Hardware, threads: int) -> None:
        self._networks = networks
        self._hardware = hardware
        self._threads = threads if hardware.device.type == "cpu" else 1  # each takes whole batches

    def map_batches[T](self, costs: Ints, function: Callable[[Ints], Iterable[T]]) -> list[T]:
        """Call `function` with the indices of items of similar cost."""
        order = np.argsort(costs, stable=True)
        bounds = chunks(costs[order], get_batch_cost(self._networks))
        batches = [order[start:stop] for start, stop in bounds]
        outputs = ordered_map(partial(run_within_memory, function), batches, self._threads)
        tracked_outputs = track(outputs, "translating", len(batches))
        results = [result for output in tracked_outputs for result in output]
        return [results[index] for index in np.argsort(order).tolist()]

    def search_sources(
        self,
        sources: Ragged,
        settings: SearchSettings,
        shortlist: Shortlist | None = None,
        exact: bool = False,
    ) -> list[list[Hypothesis]]:
        """Return each source's hypotheses, best first. With `exact`, a GPU also uses fp32."""
        is_fp32 = exact or self._hardware.device.type == "cpu"
        hardware = self._hardware._replace(dtype=torch.float32) if is_fp32 else self._hardware

        def search_batch(indices: Ints) -> list[list[Hypothesis]]:
            batch = sources.take(indices)
            lists = shortlist.of(batch) if shortlist else None
            with hardware.autocast():
                return search(self._networks, batch, longest_for(batch), settings, lists)

        lengths = np.maximum(sources.lengths, MIN_COSTED_LENGTH)
        return self.map_batches(lengths * max(settings.beam, MIN_COSTED_BEAM), search_batch)

    def score_pairs(self, pairs: Bitext) -> list[float]:
        """Return each pair's log P(target | source), computed in fp32."""
        lengths = np.maximum(pairs.source.lengths, pairs.target.lengths) + 1
        return self.map_batches(
            SCORING_COST * lengths, lambda indices: score_pairs(self._networks, pairs.take(indices))
        )
