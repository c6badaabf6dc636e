"""eole as a peer, on text that is cut into our subwords already."""

import json
import re
from collections.abc import Sequence
from pathlib import Path
from statistics import fmean

from benchmarks.measuring import Cost, lines_of, measure
from mtsteps.files import write_lines
from mtsteps.hardware import use_hardware
from mtsteps.text.subwords import END, Subwords

WIDTH, LAYERS, BATCH_TOKENS = 128, 2, 1500
OUR_SHAPE = {"width": WIDTH, "encoder_layers": LAYERS, "decoder_layers": LAYERS}
MODEL = {
    "architecture": "transformer",
    "hidden_size": WIDTH,
    "layers": LAYERS,
    "heads": 4,
    "transformer_ff": WIDTH * 5 // 2,
    "mlp_activation_fn": "gated-silu",
    "share_embeddings": True,
    "share_decoder_embeddings": True,
    "embeddings": {"word_vec_size": WIDTH, "position_encoding_type": "SinusoidalInterleaved"},
}
TRAINING = {
    "model_path": "eole",
    "optim": "adamw",
    "adam_beta2": 0.98,
    "weight_decay": 0.05,
    "learning_rate": 0.004,
    "decay_method": "cosine",
    "param_init_method": "xavier_uniform",
    "max_grad_norm": 1,
    "dropout": [0.1],
    "attention_dropout": [0],
    "label_smoothing": 0.1,
    "batch_type": "tokens",
    "batch_size": BATCH_TOKENS,
    "normalization": "tokens",
    "bucket_size": 30_000,
    "num_workers": 0,
}


def write_pieces(folder: Path, name: str, lines: Sequence[str], subwords: Subwords) -> None:
    rows = subwords.encode(lines)
    write_lines(folder / name, (" ".join(subwords.pieces[i] for i in row) for row in rows))


def train(eole: str, folder: Path, subwords: Subwords, steps: int) -> Cost:
    """On the files `source.pieces` and `target.pieces`."""
    write_lines(folder / "vocabulary", (f"{piece}\t1" for piece in subwords.pieces[END + 1 :]))
    budget: dict[str, object] = {"train_steps": steps, "save_checkpoint_steps": steps}
    budget["warmup_steps"] = steps // 10
    budget["compute_dtype"] = use_hardware(1, "auto").describe()["precision"]
    config = {
        "data": {"corpus": {"path_src": "source.pieces", "path_tgt": "target.pieces"}},
        "src_vocab": "vocabulary",
        "share_vocab": True,
        "seed": 1,
        "report_every": 10,
        "model": MODEL,
        "training": TRAINING | budget,
    }
    (folder / "eole.yaml").write_text(json.dumps(config))
    measure(["rm", "-rf", "eole"], folder)
    return measure(["sh", "-c", '"$0" train -config eole.yaml 2>&1', eole], folder, "log")


def tokens_per_step(folder: Path) -> float:
    """Target subwords, by the log of the last training."""
    return fmean(map(int, re.findall(r"bsz: *\d+/ *(\d+)/", (folder / "log").read_text())))


def translate(eole: str, folder: Path, name: str) -> tuple[Cost, list[str]]:
    search = ["-beam_size", "5", "-batch_size", "128", "-batch_type", "sents", "-max_length", "100"]
    search += ["-compute_dtype", "fp32"]
    cost = measure(
        [eole, "predict", "-model_path", "eole", "-src", name, "-output", "out", *search], folder
    )
    return cost, [
        line.replace(" ", "").replace("▁", " ").strip() for line in lines_of(folder / "out")
    ]
