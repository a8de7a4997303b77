"""Legal moves and the score: area scoring, positional superko, no suicide. Two passes end the
game, and every stone then on the board counts."""

from mcts_purex.compiled.jit import inline, kernel
from mcts_purex.compiled.struct import Array
from mcts_purex.games.go.board import (
    BLACK,
    EDGE,
    EMPTY,
    HISTORY,
    PASS,
    POINTS,
    RING,
    SIDES,
    STRIDE,
    WHITE,
    ZOBRIST,
    Goban,
    at,
    last_liberty,
)


@inline
def breathes(board: Goban, point: int, us: int) -> bool:
    """Whether a stone here would have a liberty."""
    for step in SIDES:
        colour = board.colour[at(point + step)]
        if colour == EMPTY or (
            colour != EDGE and (colour == us) != bool(last_liberty(board, point + step))
        ):
            return True
    return False


@inline
def repeats(board: Goban, point: int) -> bool:
    us, done = board.turn, 0  # the heads of the chains already taken, nine bits each
    key = board.key ^ ZOBRIST[point << 2 | us & 3]
    for step in SIDES:
        stone = board.head[at(point + step)]
        if board.colour[stone] == 3 - us and last_liberty(board, stone):
            if stone not in (at(done), at(done >> 9), at(done >> 18)):
                done = done << 9 | stone
                for _ in range(board.chains[stone].stones):
                    key ^= ZOBRIST[stone << 2 | (3 - us) & 3]
                    stone = board.link[stone]
    if board.filter[key >> 6 & 63] >> (key & 63) & 1:
        for k in range(max(board.recorded - HISTORY, 0), board.recorded):
            if board.history[k & RING - 1] == key:
                return True
    return False


@inline
def _unbarred(board: Goban, moves: Array, count: int) -> int:
    """A pass is kept if nothing else is."""
    kept = 0
    for k in range(count):
        if board.barred[(board.turn - BLACK) * POINTS + moves[k]] <= board.depth:
            moves[kept], kept = moves[k], kept + 1
    return max(kept, 1)


@kernel
def legal(board: Goban, moves: Array) -> int:
    if board.passes >= 2:
        return 0
    moves[0], count = PASS, 1
    for k in range(board.vacant):
        point = moves[count] = board.empties[k]
        count += breathes(board, point, board.turn) and not repeats(board, point)
    return _unbarred(board, moves, count) if board.depth < board.longest_bar else count


@kernel
def margin(board: Goban) -> float:
    """Black's area less White's and the komi."""
    # An empty point has no use for `head`, so it holds the colours that the point reaches, as bits.
    reach, spreading = board.head, True
    while spreading:
        spreading = False
        for k in range(board.vacant):
            point = board.empties[k]
            seen = reach[point]
            for step in SIDES:
                colour = board.colour[at(point + step)]
                seen |= (
                    reach[at(point + step)] if colour == EMPTY else 0 if colour == EDGE else colour
                )
            spreading |= seen != reach[point]
            reach[point] = seen
    lead = 0
    for k in range(board.vacant):
        point = board.empties[k]
        lead += (reach[point] == BLACK) - (reach[point] == WHITE)
        reach[point] = 0
    for point in range(STRIDE, STRIDE * (board.size + 1)):
        lead += (board.colour[point] == BLACK) - (board.colour[point] == WHITE)
    return lead - board.komi


@kernel
def result(board: Goban) -> float:
    lead = margin(board) * (1 if board.turn == BLACK else -1)
    return 1.0 if lead > 0 else 0.0 if lead else 0.5
