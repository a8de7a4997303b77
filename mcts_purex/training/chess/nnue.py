"""Stockfish 15's own network, run in Numba as a teacher. Through UCI, asking would cost far more
than evaluating."""

import subprocess
import tempfile
from pathlib import Path

import numpy as np

from mcts_purex.compiled.bits import lowest, popcount, without_lowest
from mcts_purex.compiled.jit import inline, kernel
from mcts_purex.compiled.struct import Array, array, buffer
from mcts_purex.compiled.vectors import clip, dot, load, shift_down, store
from mcts_purex.errors import InputError
from mcts_purex.games.chess import Chess, tactics
from mcts_purex.games.chess.board import KING, PAWN, Board
from mcts_purex.protocols.scores import CENTIPAWNS

UNITS = 361 / 100 * CENTIPAWNS  # of the network, per unit of log-odds
WIDTH, HALF, LANES, BUCKETS = 1024, 512, 128, 8
QUIESCENCE = 8  # plies
FEATURES = 32 * 11 * 64  # the own king's square on one wing, a piece, and its square
MATERIAL = np.array([0, 0, 781, 825, 1276, 2538])

STACK = np.dtype(
    [
        ("hash", "<u4"),
        ("first_bias", "<i4", 16),
        ("first", "i1", 16 * WIDTH),
        ("second_bias", "<i4", 32),
        ("second", "i1", 32 * 32),
        ("last_bias", "<i4"),
        ("last", "i1", 32),
    ]
)
FILE = np.dtype(  # after a header
    [
        ("hash", "<u4"),
        ("bias", "<i2", WIDTH),
        ("table", "<i2", FEATURES * WIDTH),
        ("squares", "<i4", FEATURES * BUCKETS),
        ("stacks", STACK, BUCKETS),
    ]
)


class Nnue(tactics.ChessEvaluator):
    table: Array = buffer(np.int16)
    squares: Array = buffer(np.int32)  # what a feature adds to the score directly, by bucket
    first: Array = buffer(np.int16)
    first_bias: Array = buffer(np.int32)
    second: Array = buffer(np.int16)
    second_bias: Array = buffer(np.int32)
    last: Array = buffer(np.int16)
    last_bias: Array = buffer(np.int32)

    # By side and king's square: the pieces that were seen last, and what they add up to.
    seen: Array = array(np.int64, 128 * 16)
    sums: Array = array(np.int16, 128 * WIDTH)
    direct: Array = array(np.int32, 128 * BUCKETS)
    hidden: Array = array(np.int16, WIDTH)
    inner: Array = array(np.int16, 32)


@inline
def accumulate(net: Nnue, board: Board, side: int) -> int:
    """Update a side's sums from the last board with its king here. Returns their slot."""
    king = lowest(board.pieces[KING] & board.sides[side])
    slot, flip = side << 6 | king, 56 * side ^ (0 if king & 4 else 7)
    wing = 4 * (7 - ((king ^ flip) >> 3)) + 7 - ((king ^ flip) & 7)
    for piece in range(2 * PAWN, 2 * KING + 2):
        now = board.pieces[piece >> 1] & board.sides[piece & 1 ^ side]
        changed, net.seen[16 * slot + piece] = now ^ net.seen[16 * slot + piece], now
        while changed:
            square = lowest(changed)
            row = (11 * wing + min(piece - 2, 10)) * 64 + (square ^ flip)
            came = now >> square & 1
            for at in range(0, WIDTH, LANES):
                old = load(net.sums, slot * WIDTH + at, LANES)
                change = load(net.table, row * WIDTH + at, LANES)
                if came:
                    store(net.sums, slot * WIDTH + at, old + change)
                else:
                    store(net.sums, slot * WIDTH + at, old - change)
            sums, change = load(net.direct, slot * BUCKETS, 8), load(net.squares, row * BUCKETS, 8)
            store(net.direct, slot * BUCKETS, sums + change if came else sums - change)
            changed = without_lowest(changed)
    return slot


@kernel
def evaluate(net: Nnue, board: Board) -> float:
    """In the network's own units, for the player to move."""
    stack, direct = (popcount(board.sides[0] | board.sides[1]) - 1) >> 2, 0
    for who in range(2):
        slot = accumulate(net, board, board.turn & 1 ^ who)
        direct += net.direct[slot * BUCKETS + stack] * (1 - 2 * who)
        for at in range(0, HALF, LANES):
            left = clip(load(net.sums, slot * WIDTH + at, LANES), 127)
            right = clip(load(net.sums, slot * WIDTH + HALF + at, LANES), 127)
            store(net.hidden, who * HALF + at, shift_down(left * right, 7))
    unit = 0
    for i in range(16):
        row = 16 * stack + i
        unit = net.first_bias[row]
        for at in range(0, WIDTH, HALF):
            unit += dot(load(net.hidden, at, HALF), load(net.first, row * WIDTH + at, HALF))
        if i < 15:  # the last one skips the other layers
            net.inner[i] = min(unit * unit >> 19, 127)
            net.inner[15 + i] = min(max(unit >> 6, 0), 127)
    total = net.last_bias[stack] + unit * (600 * 16 / (127 * 64))
    for row in range(32 * stack, 32 * stack + 32):
        unit = net.second_bias[row] + dot(load(net.inner, 0, 32), load(net.second, 32 * row, 32))
        total += min(max(unit >> 6, 0), 127) * net.last[row]
    return (direct / 2 + total) / 16


@kernel
def judge(net: Nnue, board: Board) -> float:
    """In log-odds. As in Stockfish's search, a lead counts for more among more pieces."""
    material = 0
    for kind in range(PAWN, KING):
        material += MATERIAL[kind] * popcount(board.pieces[kind])
    return evaluate(net, board) * (1.04 + material / 49_500) / UNITS


def export(engine: str) -> Array:
    """The network that is built into `engine`."""
    with tempfile.TemporaryDirectory() as folder:
        commands = b"isready\nexport_net teacher.nnue\nquit\n"
        subprocess.run([engine], input=commands, cwd=folder, capture_output=True, check=False)
        path = Path(folder, "teacher.nnue")
        content = path.read_bytes() if path.exists() else b""
    start = 12 + int.from_bytes(content[8:12], "little")
    if len(content) != start + FILE.itemsize:
        raise InputError(f"{engine} does not have the network of Stockfish 15 or 15.1")
    return np.frombuffer(content, FILE, offset=start)[0]


def teacher(file: Array) -> Nnue:
    net = Nnue(table=file["table"].copy(), squares=file["squares"].copy())
    net.sums = np.tile(file["bias"], 128)
    for name in "first", "second", "last":
        setattr(net, name, file["stacks"][name].astype(np.int16).ravel())
        setattr(net, f"{name}_bias", file["stacks"][f"{name}_bias"].flatten())
    net.judge, net.quiesce, net.exchange = judge, tactics.quiesce, tactics.exchange
    net.quiescence = QUIESCENCE
    return Chess().with_rules(net)
