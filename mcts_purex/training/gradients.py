"""The two networks in floating point: forward, loss and backward, one batch at a time."""

import functools
import math

import numpy as np

from mcts_purex.compiled.jit import inline, kernel
from mcts_purex.compiled.struct import Array, copy_bytes
from mcts_purex.games.chess.board import Board
from mcts_purex.games.chess.features import Observer, find_checks, move_rows
from mcts_purex.games.chess.networks import POLICY_WIDTH, VALUE_WIDTH, bucket
from mcts_purex.training.dataset import PACKED

CENTIPAWNS = 150.0  # of the teacher's, per unit of log-odds
MAX_SCORE = 12.0
WIDE, WIDE_WEIGHT = 4.0, 0.5  # a second, flatter loss keeps won positions in order

fast = functools.partial(kernel, fastmath=True)
ZERO, ONE = np.float32(0), np.float32(1)


@inline
def _sigmoid(x: float) -> float:
    return 1 / (1 + math.exp(-x))


@inline
def _gather(rows: Array, table: Array, hidden: Array, width: int) -> None:
    for j in range(width):
        hidden[j] = 0
    for row in rows:
        weights = table[row]
        for j in range(width):
            hidden[j] += weights[j]
    for j in range(width):
        hidden[j] = min(max(hidden[j], ZERO), ONE)


@inline
def _scatter(rows: Array, slopes: Array, hidden: Array, back: Array, width: int) -> None:
    for j in range(width):
        back[j] = back[j] if (hidden[j] > ZERO) & (hidden[j] < ONE) else ZERO
    for row in rows:
        slope = slopes[row]
        for j in range(width):
            slope[j] += back[j]


@fast
def value_batch(
    eye: Observer,
    board: Board,
    data: tuple[Array, Array],
    weights: tuple[Array, Array],
    slopes: tuple[Array, Array],
    work: Array,
    outputs: Array,
) -> float:
    """Add the gradient to `slopes`, write each score to `outputs`, and return the summed loss."""
    (boards, scores), hidden, back, loss = data, work[0], work[1], 0.0
    for i in range(len(scores)):
        copy_bytes(board, boards[i], PACKED)
        rows = eye.rows[: eye.observe(eye, board)]
        _gather(rows, weights[0], hidden, VALUE_WIDTH)
        head, head_slope, score = weights[1][bucket(board)], slopes[1][bucket(board)], ZERO
        for j in range(VALUE_WIDTH):
            score += hidden[j] * hidden[j] * head[j]
        outputs[i], target, pull = (
            score,
            min(max(scores[i] / CENTIPAWNS, -MAX_SCORE), MAX_SCORE),
            0.0,
        )
        for scale, weight in ((1.0, 1.0), (WIDE, WIDE_WEIGHT)):
            p = _sigmoid(float(score) / scale)
            error = p - _sigmoid(target / scale)
            loss += weight * error * error
            pull += 2 * weight * error * p * (1 - p) / scale
        step = np.float32(pull)
        for j in range(VALUE_WIDTH):
            head_slope[j] += step * hidden[j] * hidden[j]
            back[j] = (step + step) * hidden[j] * head[j]
        _scatter(rows, slopes[0], hidden, back, VALUE_WIDTH)
    return loss


@fast
def policy_batch(
    eye: Observer,
    board: Board,
    data: tuple[Array, Array],
    weights: tuple[Array, Array],
    slopes: tuple[Array, Array],
    work: Array,
    outputs: Array,
) -> float:
    """As `value_batch`, for the cross-entropy of the teacher's move. `outputs` gets its logit."""
    (boards, best), hidden, back, loss = data, work[0], work[1], 0.0
    head, head_slope, logits, found = weights[1], slopes[1], eye.logits, eye.lists
    for i in range(len(best)):
        copy_bytes(board, boards[i], PACKED)
        rows, count = eye.rows[: eye.observe(eye, board)], eye.legal(board, eye.moves)
        _gather(rows, weights[0], hidden, POLICY_WIDTH)
        find_checks(eye, board)
        top, total = -np.float32(np.inf), 0.0
        for k in range(count):
            found[3 * k], found[3 * k + 1], found[3 * k + 2] = move_rows(eye, board, eye.moves[k])
            a, b, c, logit = (
                head[found[3 * k]],
                head[found[3 * k + 1]],
                head[found[3 * k + 2]],
                ZERO,
            )
            for j in range(POLICY_WIDTH):
                logit += hidden[j] * (a[j] + b[j] + c[j])
            logits[k], top = logit, max(top, logit)
            if eye.moves[k] == best[i]:
                outputs[i] = logit
        for k in range(count):
            logits[k] = math.exp(logits[k] - top)
            total += logits[k]
        loss += math.log(total) + top - outputs[i]
        for j in range(POLICY_WIDTH):
            back[j] = 0
        for k in range(count):
            step = np.float32(logits[k] / total - (eye.moves[k] == best[i]))
            for row in found[3 * k : 3 * k + 3] if abs(step) > 1e-3 else found[:0]:
                weight, slope = head[row], head_slope[row]
                for j in range(POLICY_WIDTH):
                    back[j] += step * weight[j]
                    slope[j] += step * hidden[j]
        _scatter(rows, slopes[0], hidden, back, POLICY_WIDTH)
    return loss


@fast
def adam(weights: Array, slopes: Array, moments: Array, rate: float, bound: float) -> None:
    """One step of AdamW on flat arrays."""
    step, keep, limit = np.float32(rate), np.float32(1 - 0.02 * rate), np.float32(bound)
    mean, square = moments[0], moments[1]
    for i in range(len(weights)):
        # The offsets keep rows that never occur out of slow subnormal numbers.
        mean[i] += np.float32(0.1) * (slopes[i] + np.float32(1e-20) - mean[i])
        square[i] += np.float32(0.005) * (slopes[i] * slopes[i] + np.float32(1e-12) - square[i])
        moved = weights[i] * keep - step * mean[i] / (np.sqrt(square[i]) + np.float32(1e-4))
        weights[i] = min(max(moved, -limit), limit)
