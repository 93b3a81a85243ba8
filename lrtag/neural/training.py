"""The one training loop."""

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor, nn
from torch.optim.adamw import adamw

from lrtag.neural.devices import device
from lrtag.neural.layers import Weights, load_weights, weights_of
from lrtag.runtime.run import Run
from lrtag.runtime.threads import stop_if_abandoned

Loss = Callable[[np.random.Generator], Tensor]


@dataclass(frozen=True)
class Schedule:
    steps: int
    rate: float
    decay: float = 0.0
    one_cycle: bool = True  # otherwise the rate is constant
    clip: float | None = None  # the largest norm of a gradient
    # Each step sums the gradients of this many batches, which threads compute side by side:
    # torch's own threads gain nothing on networks this small.
    shards: int = 1
    sgd: bool = False  # plain gradient descent in place of AdamW

    def rate_at(self, step: int) -> float:
        done = (step + 1) / self.steps
        return self.rate * (min(done / 0.1, (1 - done) / 0.9 + 0.01) if self.one_cycle else 1)


@dataclass(frozen=True)
class Validation:
    """Keep the weights that score best, and stop once they have not improved for a while."""

    score: Callable[[], float]
    every: int
    patience: int


def optimise(
    network: nn.Module,
    loss: Loss,
    schedule: Schedule,
    *,
    name: str,
    rng: np.random.Generator,
    run: Run,
    validation: Validation | None = None,
) -> None:
    """`loss` draws a batch with the generator given, and returns its loss."""
    place, threads = device(run), run.threads
    network.to(place)
    parameters: list[Tensor] = [p for p in network.parameters() if p.requires_grad]
    update = _Update(parameters, schedule)
    first, *others = rng.spawn(schedule.shards)
    best: tuple[float, int, Weights] | None = None

    def gradients(shard: np.random.Generator) -> list[Tensor]:
        with nullcontext() if place.type == "cpu" else place:
            value = loss(shard)
        return list(torch.autograd.grad(value, parameters, materialize_grads=True))

    with serial_torch(), ThreadPoolExecutor(max(1, threads - 1), initializer=_flush) as pool:
        for step in run.steps(name, schedule.steps):
            stop_if_abandoned()
            rest = pool.map(gradients, others) if threads > 1 else map(gradients, others)
            total = gradients(first)
            for more in rest:
                total = [mine + theirs for mine, theirs in zip(total, more, strict=True)]
            update(total, schedule.rate_at(step))
            if validation and (schedule.steps - 1 - step) % validation.every == 0:
                score = validation.score()
                if best is None or score >= best[0]:
                    best = score, step, weights_of(network)
                elif step - best[1] >= validation.patience * validation.every:
                    break
    if best:
        load_weights(network, best[2])


class _Update:
    """By torch's functional AdamW: its class spends a second importing a compiler."""

    def __init__(self, parameters: list[Tensor], schedule: Schedule) -> None:
        self.parameters, self.schedule = parameters, schedule
        self.means = [torch.zeros_like(parameter) for parameter in parameters]
        self.squares = [torch.zeros_like(parameter) for parameter in parameters]
        self.steps = [torch.zeros((), device=p.device) for p in parameters]

    @torch.no_grad()
    def __call__(self, gradients: list[Tensor], rate: float) -> None:
        # The fused kernel reads each gradient as one flat block.
        gradients = [gradient.contiguous() for gradient in gradients]
        if self.schedule.clip:
            excess = float(nn.utils.get_total_norm(gradients)) / self.schedule.clip
            gradients = [gradient / excess for gradient in gradients] if excess > 1 else gradients
        if self.schedule.sgd:
            for parameter, gradient in zip(self.parameters, gradients, strict=True):
                parameter.sub_(gradient, alpha=rate)
            return
        adamw(
            *(self.parameters, gradients, self.means, self.squares, [], self.steps),
            fused=True,
            amsgrad=False,
            beta1=0.9,
            beta2=0.99 if self.schedule.one_cycle else 0.999,
            lr=rate,
            weight_decay=self.schedule.decay,
            eps=1e-8,
            maximize=False,
        )


def _flush() -> None:
    # Adam's averages for rare features decay into denormal numbers, which are very slow.
    torch.set_flush_denormal(True)
    torch.set_num_threads(1)


@contextmanager
def serial_torch() -> Iterator[None]:
    threads = torch.get_num_threads()
    _flush()
    try:
        yield
    finally:
        torch.set_flush_denormal(False)
        torch.set_num_threads(threads)
