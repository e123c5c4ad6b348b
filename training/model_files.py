"""Model files: `.npz` archives of integers, each array beside `<name>.scale`, which restores each of its rows."""

from pathlib import Path

import numpy as np
import torch
from torch import Tensor

#: Matrices with at least this many weights are stored in 8 bits, and all other arrays in 16.
MIN_8_BIT_WEIGHTS = 30_000


def write_model(arrays: dict[str, Tensor], path: Path) -> None:
    stored = {}
    for name, tensor in arrays.items():
        array = tensor.detach().float().cpu().numpy()
        stored_type = np.int8 if array.size >= MIN_8_BIT_WEIGHTS else np.int16
        scales = np.maximum(np.abs(array).max(-1, keepdims=True), 1e-12) / np.iinfo(stored_type).max
        stored[name], stored[f"{name}.scale"] = (array / scales).round().astype(stored_type), scales.astype("<f4")
    np.savez(path, allow_pickle=False, **stored)


def read_model(path: Path) -> dict[str, Tensor]:
    stored = np.load(path)
    names = [name for name in stored if not name.endswith(".scale")]
    arrays = {name: torch.tensor(stored[name] * stored[f"{name}.scale"]) for name in names}
    return {name: array.round() if name.endswith("dilations") else array for name, array in arrays.items()}
