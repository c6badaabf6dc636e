"""The GPU path: its correctness, its speed beside its peers, and the convergence of each size.

GPU machines often have an old Python and no package index. So this package, and all that it
imports, runs on Python 3.12 with only torch, NumPy, Numba, SentencePiece, sacreBLEU, pydantic and
safetensors.
"""

import os
import tempfile

# With this variable set, `mtsteps.kernels` does not import platformdirs.
_kernel_cache = tempfile.TemporaryDirectory()
os.environ.setdefault("NUMBA_CACHE_DIR", _kernel_cache.name)
