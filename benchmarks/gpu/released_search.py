"""Time the search of commit d57b8c9, which must be the `mtsteps` on the path.

Usage: python -P released_search.py NETWORK_DIRECTORY WORKING_DIRECTORY
"""

import sys
import time
from pathlib import Path

import numpy as np

from mtsteps.arrays import Ragged, chunks, load_arrays
from mtsteps.files import write_json
from mtsteps.hardware import use_hardware
from mtsteps.nmt.search import longest_for, search
from mtsteps.nmt.settings import SearchSettings
from mtsteps.nmt.storing import load_network

# The batching of that commit's `systems/neural.py`, which itself needs more libraries.
BATCH_COST = 20_000
MIN_COSTED_LENGTH = 12


def main(network_directory: Path, working_directory: Path) -> None:
    network = load_network(network_directory).to(use_hardware(1).device)
    sources = load_arrays(working_directory / "sources", Ragged)
    settings = SearchSettings()
    costs = np.maximum(sources.lengths, MIN_COSTED_LENGTH) * settings.beam
    order = np.argsort(costs, stable=True)
    batches = [sources.take(order[start:stop]) for start, stop in chunks(costs[order], BATCH_COST)]

    def translate_batch(batch: Ragged) -> list[list[int]]:
        return [best.tokens for best, *_ in search([network], batch, longest_for(batch), settings)]

    for batch in batches:  # warm up
        translate_batch(batch)
    start = time.perf_counter()
    translations = [tokens for batch in batches for tokens in translate_batch(batch)]
    seconds = time.perf_counter() - start
    write_json(
        working_directory / "result.json",
        [seconds, [translations[index] for index in np.argsort(order)]],
    )


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
