"""The CRF layer."""

import numpy as np
import torch
from torch import Tensor, nn

from lrtag.data.arrays import Ints
from lrtag.neural.devices import tensor
from lrtag.papers.magistry2018.chain import forward_backward


class Crf(nn.Module):
    def __init__(self, labels: int) -> None:
        super().__init__()
        self.transitions = nn.Parameter(torch.zeros(labels + 1, labels + 1))

    def log_partition(
        self, scores: Tensor, offsets: Ints, allowed: np.ndarray | None = None
    ) -> Tensor:
        """Of (words, labels) scores. Its gradient is the marginals, which the kernel supplies."""
        plain, moves = scores.numpy(force=True), self.transitions.numpy(force=True)
        if allowed is not None:
            plain = np.where(allowed, plain, np.float32(-np.inf))
        marginals, counts, value = forward_backward(np.ascontiguousarray(plain), offsets, moves)
        linear = (scores * tensor(marginals)).sum()
        linear = linear + (self.transitions * tensor(counts)).sum()
        return linear - linear.detach() + value

    def forward(self, scores: Tensor, offsets: Ints, tags: Ints) -> Tensor:
        """The negative log probability of the paths that agree with the tags that are known."""
        allowed = (tags[:, None] == np.arange(scores.shape[1])) | (tags[:, None] < 0)
        return self.log_partition(scores, offsets) - self.log_partition(scores, offsets, allowed)
