"""Where handicap stones go."""

import math

from mcts_purex.errors import InputError
from mcts_purex.games.go.notation import coordinates, name_at


def most_fixed(size: int) -> int:
    return 0 if size < 7 else 9 if size % 2 and size > 7 else 4


def fixed(count: int, size: int) -> list[str]:
    """The star points, in the order of the GTP specification."""
    if not 2 <= count <= most_fixed(size):
        raise InputError("invalid number of stones")
    low, middle = 2 + (size >= 13), size // 2
    high = size - 1 - low
    points = [(low, low), (high, high), (high, low), (low, high)]
    points += [(middle, low), (middle, high), (low, middle), (high, middle)]
    centre = count > 4 and count % 2
    return [name_at(*point) for point in points[: count - centre] + [(middle, middle)] * centre]


def free(count: int, size: int) -> list[str]:
    """The star points first, then whichever point is farthest from the others and the edge."""
    if not 2 <= count < size * size:
        raise InputError("invalid number of stones")
    stars = min(count, most_fixed(size))
    taken, line = [coordinates(name) for name in fixed(stars, size)] if stars else [], range(size)
    room = {(y, x): 1.5 * (1 + min(x, y, size - 1 - x, size - 1 - y)) for y in line for x in line}
    for k in range(count):
        if k == len(taken):
            taken.append(max(room, key=room.__getitem__))
        room = {point: min(gap, math.dist(point, taken[k])) for point, gap in room.items()}
    return [name_at(*point) for point in taken]
