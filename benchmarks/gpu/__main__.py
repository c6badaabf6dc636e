"""Check and measure the GPU path, and print the results as Markdown tables."""

import argparse
import gc
import logging
import platform
import sys
import tempfile
import time
import traceback
from pathlib import Path

import torch

from benchmarks.gpu.context import Context
from benchmarks.gpu.convergence import measure_convergence
from benchmarks.gpu.correctness import check_correctness
from benchmarks.gpu.search import measure_search
from benchmarks.gpu.training import measure_training
from mtsteps.hardware import use_hardware
from mtsteps.parallel import available_threads
from mtsteps.progress import log

PARTS = {
    "correctness": check_correctness,
    "training": measure_training,
    "convergence": measure_convergence,
    "search": measure_search,
}
MAX_CPU_THREADS = 4


class WarningCounter(logging.Handler):
    """Prints and counts warnings. One means that a slower fallback is being measured."""

    count = 0

    def emit(self, record: logging.LogRecord) -> None:
        self.count += 1
        print(f"FAILED: {record.getMessage()}", file=sys.stderr)


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser("python -m benchmarks.gpu", description=__doc__)
    parser.add_argument("data_directory", type=Path, help="the directory that contains corpora/")
    parser.add_argument("--parts", nargs="+", choices=list(PARTS), default=list(PARTS))
    parser.add_argument("--released", type=Path, help="a checkout of commit d57b8c9, as a baseline")
    parser.add_argument("--cache", type=Path, help="a directory that keeps subwords and networks")
    parser.add_argument(
        "--smoke-test",
        action="store_true",
        help="run each part at a tiny scale, on a CPU if there is no GPU",
    )
    return parser.parse_args()


def main() -> int:
    arguments = parse_arguments()
    hardware = use_hardware(min(MAX_CPU_THREADS, available_threads()), "auto")
    has_gpu = hardware.device.type == "cuda"
    if not (has_gpu or arguments.smoke_test):
        sys.exit("torch finds no CUDA GPU. Only --smoke-test runs without one.")
    device_name = torch.cuda.get_device_name() if has_gpu else "CPU"
    print(f"{device_name}; Python {platform.python_version()}; torch {torch.__version__}")
    warning_counter = WarningCounter(logging.WARNING)
    log.addHandler(warning_counter)
    has_failed = False
    with tempfile.TemporaryDirectory() as temporary_directory:
        context = Context(
            arguments.data_directory,
            arguments.cache or Path(temporary_directory),
            arguments.released,
            hardware,
            arguments.smoke_test,
        )
        for name in arguments.parts:
            print(f"\n## {name}\n", flush=True)
            start = time.monotonic()
            try:
                for index, row in enumerate(PARTS[name](context)):
                    if index == 0:
                        print("|", " | ".join(row), "|\n" + "|---" * len(row) + "|")
                    print("|", " | ".join(row.values()), "|", flush=True)
                    has_failed |= row.get("result") == "FAILED"
            except Exception:  # GPU time is scarce, so the other parts still run
                traceback.print_exc()
                has_failed = True
            print(f"\n{name} took {time.monotonic() - start:.0f} s.", flush=True)
            gc.collect()
            torch.cuda.empty_cache()
    return int(has_failed or warning_counter.count > 0)


if __name__ == "__main__":
    sys.exit(main())
