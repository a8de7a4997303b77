"""Training a network, quantising it, and checking the result against the float model."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from mcts_purex.compiled.jit import kernel
from mcts_purex.compiled.struct import Array, aligned, copy_bytes
from mcts_purex.errors import RunError
from mcts_purex.games.chess import Chess, features, networks, tactics
from mcts_purex.games.chess.board import Board
from mcts_purex.games.chess.features import MOVE_ROWS, PLACED, ROWS, STATES
from mcts_purex.games.chess.networks import MAX_WEIGHT, Networks
from mcts_purex.training.dataset import PACKED, Dataset
from mcts_purex.training.gradients import adam, policy_batch, value_batch

BATCH, WARM_UP = 8192, 100
MAX_DISAGREEMENT = 0.1  # mean, in log-odds, between the integer and the float model


@dataclass(frozen=True)
class Shape:
    batch: Callable[..., float]
    label: str
    width: int
    outputs: int
    output_one: int
    rate: float


SHAPES = {
    "value": Shape(
        value_batch, "score", networks.VALUE_WIDTH, networks.BUCKETS, networks.VALUE_ONE, 2e-3
    ),
    "policy": Shape(
        policy_batch, "best", networks.POLICY_WIDTH, MOVE_ROWS, networks.POLICY_ONE, 4e-3
    ),
}


def _zeros(*shape: int) -> Array:
    return aligned(math.prod(shape), np.float32).reshape(shape)


class Parameter:
    def __init__(self, weights: Array, bound: float) -> None:
        self.weights, self.bound = _zeros(*weights.shape), bound
        self.weights[:] = weights
        self.moments = _zeros(2, weights.size)

    def step(self, slopes: Array, rate: float) -> None:
        adam(self.weights.ravel(), slopes.ravel(), self.moments, rate, self.bound)


class Model:
    """A piece's row is its own, plus one shared by all its states on that square, plus one shared
    by all its squares in that state. Sharing is how rare rows learn."""

    def __init__(self, name: str, seed: int) -> None:
        self.name, self.shape = name, SHAPES[name]
        self.rng, width = np.random.default_rng(seed), self.shape.width
        self.own = Parameter(self.rng.normal(0, 0.01, (ROWS, width)), MAX_WEIGHT / 2)
        self.own.weights[features.BIAS] += 0.2
        self.by_square = Parameter(self.rng.normal(0, 0.02, (12, 64, 1, width)), MAX_WEIGHT / 4)
        self.by_state = Parameter(self.rng.normal(0, 0.02, (12, 1, STATES, width)), MAX_WEIGHT / 4)
        head = self.rng.normal(0, 0.05, (1 if name == "value" else self.shape.outputs, width))
        self.head = Parameter(np.broadcast_to(head, (self.shape.outputs, width)), MAX_WEIGHT)
        self.table, self.work = _zeros(ROWS, width), _zeros(2, width)
        self.slopes = _zeros(ROWS, width), _zeros(self.shape.outputs, width)
        self.eye = Chess().with_rules(Networks(observe=features.observe, exchange=tactics.exchange))
        self._merge()

    def _placed(self, table: Array) -> Array:
        return table[:PLACED].reshape(12, 64, STATES, -1)

    def _merge(self) -> None:
        self.table[:] = self.own.weights
        self._placed(self.table)[:] += self.by_square.weights
        self._placed(self.table)[:] += self.by_state.weights

    def run(self, data: Dataset, indices: Any) -> tuple[float, Array]:
        """The mean loss and the outputs; the gradient is left in `slopes`."""
        batch = data.boards[indices], getattr(data, self.shape.label)[indices]
        weights, outputs = (self.table, self.head.weights), np.zeros(len(batch[1]), np.float32)
        for slopes in self.slopes:
            slopes.fill(0)
        board = Board(chess960=True)
        loss = self.shape.batch(self.eye, board, batch, weights, self.slopes, self.work, outputs)
        return loss / len(outputs), outputs

    def fit(self, data: Dataset, epochs: int, progress: Callable[[float], None]) -> None:
        batches = max(1, len(data.best) // BATCH)
        step, steps = 0, epochs * batches
        for _ in range(epochs):
            for indices in np.array_split(self.rng.permutation(len(data.best)), batches):
                self.run(data, indices)
                step += 1
                rate = self.shape.rate * min(step / WARM_UP, 1) * (1.005 - step / steps)
                self.own.step(self.slopes[0], rate / 2)
                self.by_square.step(self._placed(self.slopes[0]).sum(2), rate)
                self.by_state.step(self._placed(self.slopes[0]).sum(1), rate / 2)
                self.head.step(self.slopes[1], rate)
                self._merge()
                progress(step / steps)

    def quantise(self) -> dict[str, Array]:
        return {
            f"{self.name}_input": np.rint(self.table * networks.INPUT_ONE).astype(np.int16),
            f"{self.name}_output": np.rint(self.head.weights * self.shape.output_one).astype(
                np.int16
            ),
        }

    def check(self, data: Dataset) -> dict[str, float]:
        """The float model's loss on `data`, and how far the kernels that play are from it."""
        loss, expected = self.run(data, slice(None))
        nets = self.eye.copy()
        nets.score, nets.policy = networks.score, networks.policy
        for name, table in self.quantise().items():
            setattr(nets, name, table)
        found = np.zeros_like(expected)
        _play(nets, Board(chess960=True), data.boards, data.best, self.name == "policy", found)
        disagreement = float(np.abs(found - expected).mean())
        if disagreement > MAX_DISAGREEMENT:
            raise RunError(f"the quantised {self.name} network is off by {disagreement:.3f}")
        return {"held_out_loss": loss, "quantisation_error": disagreement}


@kernel
def _play(
    nets: Networks, board: Board, boards: Array, best: Array, policy: bool, out: Array
) -> None:
    for i in range(len(out)):
        copy_bytes(board, boards[i], PACKED)
        if not policy:
            out[i] = nets.score(nets, board)
            continue
        nets.count, nets.moves[0] = 1, best[i]
        nets.policy(nets, board)
        out[i] = nets.logits[0]
