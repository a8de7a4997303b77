"""Making the Go network from labelled positions."""

from collections.abc import Callable
from pathlib import Path

import numpy as np
import torch

from mcts_purex.compiled.floats import LANES
from mcts_purex.errors import InputError
from mcts_purex.games.go.network import MAX_WIDTH
from mcts_purex.training import shards
from mcts_purex.training.descent import DEVICE, descend, schedule
from mcts_purex.training.go import labels
from mcts_purex.training.go.student import Student

RATE, DECAY = 6e-3, 0.02
CHECKED_POINTS = 4096 * 81  # of each size


@torch.no_grad()
def check(student: Student, data: dict[int, labels.Positions]) -> dict[str, dict[str, float]]:
    """The losses on each size of board."""
    found = {}
    for size, positions in data.items():
        losses = student.losses(*positions.draw(min(CHECKED_POINTS, len(positions) * size**2)))
        found[f"{size}x{size}"] = {name: round(loss.item(), 4) for name, loss in losses.items()}
    return found


def train(
    folder: Path,
    out: Path,
    blocks: int,
    width: int,
    steps: int,
    batch: int,
    seed: int,
    progress: Callable[[float], None],
) -> dict[str, dict[str, float]]:
    """Train on all shards but the first, and return the losses on that."""
    if out.exists() or not out.parent.is_dir():
        raise InputError(f"{out} must be a new file in an existing folder")
    if width not in range(LANES, MAX_WIDTH + 1, LANES):
        raise InputError(f"the width must be a multiple of {LANES}, from {LANES} to {MAX_WIDTH}")
    held_out, *paths = shards.stored(folder, "go")
    if not paths:
        raise InputError(f"{folder} needs a second shard, since the first is held out")
    torch.manual_seed(seed)
    unseen, batches = labels.load([held_out]), labels.batches(labels.load(paths), 81 * batch, seed)
    student = Student(blocks, width).to(DEVICE)
    shares = schedule(steps, progress)
    descend(student, student.loss, batches, shares, RATE, DECAY, student.hidden())
    with out.open("wb") as file:
        np.savez_compressed(file, allow_pickle=False, **student.export())
    return check(student, unseen)
