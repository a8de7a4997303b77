"""Filling the neutral points of a finished game. Those that nobody dares fill make a seki."""

from collections.abc import Iterable, Iterator

from mcts_purex.games.go.board import BLACK, EMPTY, SIDES, WHITE

WIDEST = 8  # a larger neutral region is open ground in an unfinished game


def beside(points: Iterable[int]) -> set[int]:
    return {point + step for point in points for step in SIDES}


def _block(colours: list[int], point: int) -> frozenset[int]:
    """The chain or the empty region that holds `point`."""
    block, edge = set[int](), {point}
    while edge:
        block |= edge
        edge = {near for near in beside(edge) - block if colours[near] == colours[point]}
    return frozenset(block)


def _regions(colours: list[int]) -> Iterator[tuple[frozenset[int], set[int]]]:
    """Each empty region, and the colours of the stones around it."""
    empty = {point for point, colour in enumerate(colours) if colour == EMPTY}
    while empty:
        empty -= (region := _block(colours, min(empty)))
        yield region, {colours[near] for near in beside(region)} & {BLACK, WHITE}


def territories(colours: list[int]) -> list[tuple[frozenset[int], int]]:
    """The empty regions that one colour surrounds, each with that colour."""
    return [(region, min(around)) for region, around in _regions(colours) if len(around) == 1]


def open_ground(colours: list[int]) -> list[int]:
    """The points of regions that reach both colours, and are too wide to be neutral."""
    shared = (region for region, around in _regions(colours) if len(around) == 2)
    return [point for region in shared if len(region) > WIDEST for point in region]


def _chains_beside(colours: list[int], points: Iterable[int]) -> set[frozenset[int]]:
    return {_block(colours, near) for near in beside(points) if colours[near] in (BLACK, WHITE)}


def liberties(colours: list[int], chain: Iterable[int]) -> set[int]:
    return {near for near in beside(chain) if colours[near] == EMPTY}


def _fill(colours: list[int], point: int) -> bool:
    """Put a stone of a neighbour's colour there, if that leaves no chain in atari."""
    for colour in {colours[near] for near in beside([point])} & {BLACK, WHITE}:
        colours[point] = colour
        if all(len(liberties(colours, chain)) > 1 for chain in _chains_beside(colours, [point])):
            return True
    colours[point] = EMPTY
    return False


def fill_dame(colours: list[int]) -> tuple[int, set[int]]:
    """How many neutral points can be filled, and the stones that are then in seki.
    `colours` gives each point's, once the dead stones are off."""
    neutral = {
        point
        for region, around in _regions(colours)
        if len(region) <= WIDEST and len(around) == 2
        for point in region
    }
    while True:
        shared = [point for point in sorted(neutral) if colours[point] == EMPTY]
        if any(_fill(colours, point) for point in shared):
            continue
        # A chain may only need to connect before its last neutral point can be filled.
        stuck = {stone for chain in _chains_beside(colours, shared) for stone in chain}
        eyes = sorted(liberties(colours, stuck) - neutral)
        if not any(len(_chains_beside(colours, [p])) > 1 and _fill(colours, p) for p in eyes):
            return len(neutral) - len(shared), stuck.union(*_chains_beside(colours, eyes))
