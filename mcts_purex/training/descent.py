"""Gradient descent with PyTorch, for every network: on a GPU if there is one."""

import itertools
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor

import torch
from torch.optim import AdamW, Muon, Optimizer

from mcts_purex.compiled.struct import Array
from mcts_purex.errors import RunError

DEVICE = torch.device("cuda" if torch.cuda.is_available() else "cpu")
WARM_UP, LAST_RATE = 0.02, 0.005  # shares of the steps, and of the peak rate
Batch = Sequence[torch.Tensor]


def mixed_precision() -> torch.autocast:
    return torch.autocast(DEVICE.type, torch.bfloat16, enabled=DEVICE.type == "cuda")


def schedule(steps: int, progress: Callable[[float], None]) -> Iterator[float]:
    """The share of the training that is done with each step."""
    for step in range(1, steps + 1):
        yield step / steps
        progress(step / steps)


def prefetch(draw: Callable[[int], Sequence[Array]], threads: int) -> Iterator[Batch]:
    """`draw(0)`, `draw(1)` and so on, made ahead of need, on the device."""

    def make(number: int) -> Batch:
        parts = map(torch.from_numpy, draw(number))
        return [part.pin_memory() if DEVICE.type == "cuda" else part for part in parts]

    with ThreadPoolExecutor(threads) as pool:
        ahead = deque(pool.submit(make, number) for number in range(threads))
        for number in itertools.count(threads):
            ahead.append(pool.submit(make, number))
            yield [part.to(DEVICE, non_blocking=True) for part in ahead.popleft().result()]


def descend(
    model: torch.nn.Module,
    loss: Callable[..., torch.Tensor],
    batches: Iterable[Batch],
    shares: Iterable[float],
    rate: float,
    decay: float,
    hidden: Sequence[torch.Tensor] = (),
) -> None:
    """Minimise `loss(*batch)`, at a rate that rises quickly and then falls in a line. Muon moves
    the `hidden` matrices, and AdamW all else."""
    others = [parameter for parameter in model.parameters() if parameter not in set(hidden)]
    optimisers: list[Optimizer] = [AdamW(others, weight_decay=decay, fused=True)]
    if hidden:
        optimisers.append(Muon(hidden, weight_decay=decay, adjust_lr_fn="match_rms_adamw"))
    for share, batch in zip(shares, batches, strict=False):
        model.zero_grad()
        with mixed_precision():
            error = loss(*batch)
        torch.autograd.backward(error)
        for optimiser in optimisers:
            eased = min(share / WARM_UP, 1) * (1 + LAST_RATE - share)
            optimiser.param_groups[0]["lr"] = rate * eased
            optimiser.step()
    if not all(parameter.isfinite().all() for parameter in model.parameters()):
        raise RunError("the training diverged")
