"""A checkpoint: tensors by name, and notes. It is never seen half written."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import safetensors.torch
from torch import Tensor

from mtsteps.files import replacing


def save_checkpoint(path: Path, tensors: Mapping[str, Tensor], notes: Mapping[str, Any]) -> None:
    apart = {name: tensor.cpu().clone() for name, tensor in tensors.items()}  # cuDNN shares memory
    with replacing(path) as temporary:
        # `save_file` would ignore the umask, and keep it from colleagues who share the store.
        temporary.write_bytes(safetensors.torch.save(apart, {"notes": json.dumps(notes)}))


def load_checkpoint(path: Path, tensors: Mapping[str, Tensor]) -> dict[str, Any]:
    """Fill the tensors, and return the notes."""
    with safetensors.safe_open(path, "pt") as saved:
        for name, tensor in tensors.items():
            tensor.copy_(saved.get_tensor(name))
        return json.loads(saved.metadata()["notes"])
