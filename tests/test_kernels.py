import os
import subprocess
import sys

PROGRAM = """
import sys
import numpy as np
from mtsteps.nmt.beams import Continuations, choose

added = np.array([[-3, -1, -2]], np.float32)
ways = Continuations(np.zeros(1, int), np.zeros(1, np.float32), added, added.max(1))
print(*choose(ways, np.array([2]), np.array([-9]), 9.0).columns, "numba.np.linalg" in sys.modules)
"""


def test_a_compiled_kernel_is_loaded_without_the_compiler(tmp_path):
    variables = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path)}
    command = [sys.executable, "-c", PROGRAM]
    outputs = [subprocess.check_output(command, env=variables, text=True) for _ in range(2)]
    assert outputs == ["1 2 True\n", "1 2 False\n"]
