"""Making the Go network from labelled positions."""

from collections.abc import Iterable
from pathlib import Path

import numpy as np
import torch

from mcts_purex.errors import InputError
from mcts_purex.training import shards
from mcts_purex.training.descent import DEVICE, descend
from mcts_purex.training.go import labels
from mcts_purex.training.go.student import Student

RATE, DECAY = 4e-3, 0.02
CHECKED_POINTS = 4096 * 81  # of each size


def fit(
    data: dict[int, labels.Positions],
    blocks: int,
    width: int,
    batch: int,
    shares: Iterable[float],
    seed: int,
    rate: float = RATE,
) -> Student:
    """A step sees as many points as `batch` positions of 9x9 have."""
    torch.manual_seed(seed)
    student = Student(blocks, width).to(DEVICE)
    descend(student, student.loss, labels.batches(data, 81 * batch, seed), shares, rate, DECAY)
    return student


@torch.no_grad()
def check(student: Student, data: dict[int, labels.Positions]) -> dict[str, dict[str, float]]:
    """The losses on each size of board."""
    found = {}
    for size, positions in data.items():
        losses = student.losses(*positions.draw(min(CHECKED_POINTS, len(positions) * size**2)))
        found[f"{size}x{size}"] = {name: round(loss.item(), 4) for name, loss in losses.items()}
    return found


def save(student: Student, out: Path) -> None:
    with out.open("wb") as file:
        np.savez_compressed(file, allow_pickle=False, **student.export())


def train(
    folder: Path, out: Path, blocks: int, width: int, batch: int, shares: Iterable[float], seed: int
) -> dict[str, dict[str, float]]:
    """Train on all shards but the first, and return the losses on that."""
    if out.exists() or not out.parent.is_dir():
        raise InputError(f"{out} must be a new file in an existing folder")
    held_out, *paths = shards.stored(folder, "go")
    if not paths:
        raise InputError(f"{folder} needs a second shard, since the first is held out")
    unseen = labels.load([held_out])
    save(student := fit(labels.load(paths), blocks, width, batch, shares, seed), out)
    return check(student, unseen)
