"""Where the networks train. Their weights are stored as plain arrays, so a model runs anywhere."""

import torch
from torch import Tensor

from lrtag.data.arrays import Array
from lrtag.errors import UsageError
from lrtag.runtime import threads


def device(large_model: bool = False) -> torch.device:
    """`auto` takes a GPU only for a pretrained encoder: lrtag's own networks are too small."""
    if threads.device == "cuda" and not torch.cuda.is_available():
        raise UsageError("--device cuda: this torch sees no CUDA device. Use --device cpu.")
    if threads.device != "auto":
        return torch.device(threads.device)
    return torch.device("cuda" if large_model and torch.cuda.is_available() else "cpu")


def tensor(array: Array) -> Tensor:
    return torch.from_numpy(array).to(device())
