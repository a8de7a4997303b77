"""Benson's unconditional life, which lets the solver stop early and is an input of the network."""

import numpy as np

from mcts_purex.compiled.jit import callback, inline
from mcts_purex.compiled.struct import Array, array
from mcts_purex.games.evaluator import Evaluator
from mcts_purex.games.go.board import BLACK, EDGE, EMPTY, POINTS, SIDES, STRIDE, WHITE, Goban, at


class Life(Evaluator):
    """A region is a connected set of points without the player's stones."""

    regions: int
    order: Array = array(np.int16, POINTS)  # their points, one region after another
    ends: Array = array(np.int16, POINTS)  # of each region in `order`
    seen: Array = array(np.bool_, POINTS)
    vital: Array = array(
        np.int16, POINTS
    )  # by head: regions whose empty points all touch the chain
    alive: Array = array(np.bool_, POINTS)  # by head


@inline
def _find_regions(life: Life, board: Goban, us: int, span: int) -> int:
    regions = filled = read = 0
    for point in range(span):
        life.seen[point] = board.colour[point] == us or board.colour[point] == EDGE
        life.alive[point] = True
    for start in range(span):
        if not life.seen[start]:
            life.seen[start], life.order[filled], filled = True, start, filled + 1
            while read < filled:
                for step in SIDES:
                    point = life.order[read] + step
                    if not life.seen[point]:
                        life.seen[point], life.order[filled], filled = True, point, filled + 1
                read += 1
            life.ends[regions], regions = filled, regions + 1
    return regions


@inline
def _is_vital(board: Goban, region: Array, head: int) -> bool:
    for point in region:
        touching = board.colour[point] != EMPTY
        for step in SIDES:
            touching |= board.head[point + step] == head
        if not touching:
            return False
    return True


@inline
def _safe_points(life: Life, board: Goban, us: int) -> int:
    """Stones that survive any number of the opponent's moves, and the regions vital to them."""
    span = STRIDE * (board.size + 2)
    life.regions, changed, safe = _find_regions(life, board, us, span), True, 0
    while changed:
        changed, safe, start = False, 0, 0
        for point in range(span):
            life.vital[point] = 0
        for k in range(life.regions):
            region, start = life.order[start : life.ends[k]], life.ends[k]
            sound, empty, previous = True, 0, (0, 0, 0)
            for point in region:
                empty = point if board.colour[point] == EMPTY else empty
                for step in SIDES:
                    sound &= (
                        board.colour[point + step] != us or life.alive[board.head[point + step]]
                    )
            for step in SIDES:
                head = at(board.head[empty + step]) if sound and empty else 0
                if (
                    board.colour[head] == us
                    and head not in previous
                    and _is_vital(board, region, head)
                ):
                    life.vital[head] += 1
                    safe += 0 if previous[0] else len(region)
                    previous = head, previous[0], previous[1]
        for point in range(span):
            if board.colour[point] == us and board.head[point] == point and life.alive[point]:
                life.alive[point] = life.vital[point] >= 2
                changed |= not life.alive[point]
                safe += board.chains[point].stones
    return safe


@inline
def mark_area(life: Life, board: Goban, area: Array) -> None:
    """Whose each point is: as it stands, except that stones are dead where unconditionally alive
    ones leave them no room for two eyes."""
    for point in range(STRIDE * (board.size + 1)):
        area[point] = board.colour[point]
    for us in (BLACK, WHITE):
        _safe_points(life, board, us)
        start = 0
        for k in range(life.regions):
            region, start = life.order[start : life.ends[k]], life.ends[k]
            sound, invaded, inner = True, False, 0
            for point in region:
                touching = False
                for step in SIDES:
                    if board.colour[point + step] == us:
                        touching = True
                        sound &= life.alive[board.head[point + step]]
                invaded |= board.colour[point] != EMPTY
                inner += not touching
            safe = sound and inner <= 1
            if safe or (not invaded and inner < len(region)):
                for point in region:
                    area[point] = us if safe else area[point] or us


@callback
def decided(life: Life, board: Goban) -> float:
    """The result for the player to move if one side's safe points alone win, else -1."""
    for colour in (BLACK, WHITE):
        if board.passes and colour != board.turn:
            continue  # a second pass would end the game before dead stones are taken
        lead = 2 * _safe_points(life, board, colour) - board.size**2
        if lead + (board.komi if colour == WHITE else -board.komi) > 0:
            return 1.0 if colour == board.turn else 0.0
    return -1.0
