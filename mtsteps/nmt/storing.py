"""Making a network of either architecture, and keeping it as safetensors."""

from collections.abc import Sequence
from pathlib import Path

import safetensors.torch
import torch

from mtsteps.files import read_json, write_json
from mtsteps.nmt.network import Network, Shape
from mtsteps.nmt.recurrent import Recurrent
from mtsteps.nmt.transformer import Transformer


def new_network(shape: Shape) -> Network:
    return Recurrent(shape) if shape.cell else Transformer(shape)


def save_network(network: Network, folder: Path) -> None:
    write_json(folder / "shape.json", network.shape._asdict())
    weights = {name: weight.cpu().clone() for name, weight in network.state_dict().items()}
    (folder / "weights.safetensors").write_bytes(safetensors.torch.save(weights))


def load_network(folder: Path, ids: Sequence[int] = ()) -> Network:
    """For another vocabulary, `ids` has each subword's old id; one with -1 is drawn like those."""
    shape = Shape(**read_json(folder / "shape.json"))
    weights = safetensors.torch.load_file(folder / "weights.safetensors")
    if ids:
        old, rows = weights["embedding.weight"], torch.tensor(ids)
        noise = torch.randn(ids.count(-1), shape.width, generator=torch.Generator().manual_seed(0))
        weights["embedding.weight"] = old[rows].index_put(
            (rows < 0,), old.mean(0) + old.std(0) * noise
        )
        shape = shape._replace(vocabulary_size=len(ids))
    network = new_network(shape)
    network.load_state_dict(weights)
    return network
