"""Where the networks train. Their weights are stored as plain arrays, so a model runs anywhere."""

import torch
from torch import Tensor

from lrtag.data.arrays import Array
from lrtag.errors import UsageError
from lrtag.runtime.run import Run


def device(run: Run, large_model: bool = False) -> torch.device:
    """`auto` takes a GPU only for a pretrained encoder: lrtag's own networks are too small."""
    if run.device == "cuda" and not torch.cuda.is_available():
        raise UsageError("--device cuda: this torch sees no CUDA device. Use --device cpu.")
    if run.device != "auto":
        return torch.device(run.device)
    return torch.device("cuda" if large_model and torch.cuda.is_available() else "cpu")


def tensor(array: Array) -> Tensor:
    """On the device that `optimise` trains on when called from a loss, and otherwise on the CPU."""
    return torch.as_tensor(array)
