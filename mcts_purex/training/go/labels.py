"""Labelled positions as a shard holds them, at four bytes a point, and batches of them."""

import itertools
import math
import random
import zipfile
import zlib
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from mcts_purex.compiled.struct import Array
from mcts_purex.errors import InputError
from mcts_purex.games.go import features
from mcts_purex.training.descent import DEVICE, Batch
from mcts_purex.training.go.teacher import Opinion

FORMAT = 2
FIELDS = ("planes", "scalars", "policy", "ownership", "outcome")
BEST, LOGIT_UNIT = 255, 20  # a move's byte falls from the best move's with its logit; 0 is illegal
OWNED = 127
FORGETTING = 0.05  # the share of positions shown without their last move, as after a setup


def pack(planes: Array, scalars: Array, opinion: Opinion) -> dict[str, Array]:
    below = opinion.logits - opinion.logits.amax(1, keepdim=True)
    policy = (BEST + LOGIT_UNIT * below).round().clamp(min=1) * below.isfinite()
    outcome = torch.stack([opinion.value, opinion.lead, opinion.deviation], 1)
    packed = policy.byte(), (OWNED * opinion.ownership).round().char(), outcome
    arrays = planes.copy(), scalars.copy(), *(tensor.cpu().numpy() for tensor in packed)
    return dict(zip(FIELDS, arrays, strict=True))


class Positions:
    """Those of one size of board, on the device."""

    def __init__(self, fields: Sequence[Tensor]) -> None:
        self.fields, self.points = fields, fields[0].shape[1]
        grid = torch.arange(self.points, device=DEVICE).view(math.isqrt(self.points), -1)
        turns = torch.stack([side.rot90(k).flatten() for side in (grid, grid.T) for k in range(4)])
        self.symmetries = torch.nn.functional.pad(turns, (0, 1), value=self.points)

    def __len__(self) -> int:
        return len(self.fields[0])

    def draw(self, points: int) -> Batch:
        """Random positions in random orientations, with about so many points in all: planes and
        scalars, then the teacher's logits, ownership and outcome."""
        count = max(points // max(self.points, 49), 1)
        rows = torch.randint(len(self), (count,), device=DEVICE)
        planes, scalars, policy, ownership, outcome = (field[rows] for field in self.fields)
        order = self.symmetries[torch.randint(8, (count,), device=DEVICE)]
        planes, policy = planes.gather(1, order[:, :-1]), policy.gather(1, order)
        planes[: int(FORGETTING * count)] &= ~(1 << features.LAST)
        logits = (policy / LOGIT_UNIT).masked_fill(policy == 0, -torch.inf)
        return planes, scalars, logits, ownership.gather(1, order[:, :-1]) / OWNED, outcome


def load(paths: Sequence[Path]) -> dict[int, Positions]:
    """By the board's size."""
    parts = defaultdict[int, list[list[Tensor]]](list)
    for path in paths:
        try:
            with np.load(path) as shard:
                for size in {int(name.rpartition("_")[2]) for name in shard}:
                    arrays = (shard[f"{field}_{size}"] for field in FIELDS)
                    parts[size].append([torch.from_numpy(array).to(DEVICE) for array in arrays])
        except OSError, EOFError, KeyError, ValueError, zipfile.BadZipFile, zlib.error:
            raise InputError(f"{path} is damaged, or of an earlier format") from None
    return {
        size: Positions([torch.cat(field) for field in zip(*parts.pop(size), strict=True)])
        for size in sorted(parts)
    }


def batches(data: dict[int, Positions], points: int, seed: int) -> Iterator[Batch]:
    """Each is of one size, drawn by its share of the positions."""
    rng, groups = random.Random(seed), list(data.values())
    totals = list(itertools.accumulate(map(len, groups)))
    while True:
        yield rng.choices(groups, cum_weights=totals)[0].draw(points)
