"""Which squares a piece attacks. Squares run from a1 = 0 to h8 = 63."""

from collections.abc import Iterable

import numpy as np

from mcts_purex.compiled.bits import byteswap, minus, rotate, shift, signed
from mcts_purex.compiled.jit import inline
from mcts_purex.compiled.struct import Array

FILE_A, FILE_H = signed(0x0101010101010101), signed(0x8080808080808080)
BACK_RANKS, DARK = signed(0xFF000000000000FF), signed(0xAA55AA55AA55AA55)


def _ray(square: int, dx: int, dy: int, reach: int = 7) -> list[int]:
    points = ((square % 8 + k * dx, square // 8 + k * dy) for k in range(1, reach + 1))
    return [8 * y + x for x, y in points if 0 <= x < 8 and 0 <= y < 8]


def _set(squares: Iterable[int]) -> int:
    return signed(sum(1 << square for square in squares))


def _table(steps: list[tuple[int, int]], reach: int = 7) -> Array:
    return np.array([_set(s for step in steps for s in _ray(a, *step, reach)) for a in range(64)])


def _between() -> Array:
    table = np.zeros(64 * 64, np.int64)
    for square in range(64):
        for ray in (_ray(square, *step) for step in _STEPS):
            for k, end in enumerate(ray):
                table[64 * square + end] = _set(ray[:k])
    return table


def _along_rank(file: int, inner: int) -> int:
    rays = _ray(file, 1, 0), _ray(file, -1, 0)
    return _set(s for r in rays for k, s in enumerate(r) if not inner << 1 & _set(r[:k]))


_STEPS = [(dx, dy) for dx in (-1, 0, 1) for dy in (-1, 0, 1) if dx or dy]
KING_STEPS = _table(_STEPS, 1)
KNIGHT_JUMPS = _table([(x, y) for x in (-2, -1, 1, 2) for y in (-2, -1, 1, 2) if (x + y) % 2], 1)
BETWEEN = _between()  # by 64 * a + b
_FILE, _RISING, _FALLING = (_table([(dx, 1), (-dx, -1)]) for dx in (0, 1, -1))
_RANK = np.array([_along_rank(file, inner) for inner in range(64) for file in range(8)], np.uint8)


@inline
def _slide(square: int, occupied: int, line: int) -> int:
    """Subtraction finds the first blocker going up, and going down on the flipped board."""
    blockers = occupied & line
    down = byteswap(minus(byteswap(blockers), 1 << (square ^ 56)))
    return (minus(blockers, 1 << square) ^ down) & line


@inline
def bishop_attacks(square: int, occupied: int) -> int:
    return _slide(square, occupied, _RISING[square]) | _slide(square, occupied, _FALLING[square])


@inline
def rook_attacks(square: int, occupied: int) -> int:
    along = _RANK[(shift(occupied, square & 56) & 126) << 2 | square & 7]
    return _slide(square, occupied, _FILE[square]) | int(np.int64(along)) << (square & 56)


@inline
def pawn_attacks(pawns: int, side: int) -> int:
    return rotate(pawns & ~FILE_A, 7 + 48 * side) | rotate(pawns & ~FILE_H, 9 + 48 * side)
