"""What a search is asked for: the arguments of `lz-analyze` and its relatives."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

import numpy as np

from mcts_purex.compiled.struct import Array
from mcts_purex.errors import InputError, look_up
from mcts_purex.games.evaluator import MAX_MOVES
from mcts_purex.games.go import notation
from mcts_purex.games.go.board import BLACK, PASS, POINTS, STRIDE, Goban
from mcts_purex.protocols.gtp.arguments import read_colour, read_count
from mcts_purex.protocols.gtp.rulesets import SWITCH
from mcts_purex.search.tree import MAX_DEPTH

RESIGN = -1
EXTRAS = (  # of `kata-analyze`. The last three are accepted for the sake of GUIs, and add nothing.
    "rootInfo ownership ownershipStdev movesOwnership movesOwnershipStdev "
    "pvVisits pvEdgeVisits noResultValue"
).split()


def _moves(text: str, size: int) -> Iterator[int]:
    """Of a list such as `pass,A1,C3:E5`, whose last item is a rectangle."""
    for item in filter(None, text.split(",")):
        if item.lower() == "resign":
            yield RESIGN
        elif ":" not in item:
            yield notation.point(item, size)
        else:
            corners = [notation.point(name, size) for name in item.split(":", 1)]
            if PASS in corners:
                raise InputError("a pass is not the corner of a rectangle")
            top, bottom = sorted(corner // STRIDE for corner in corners)
            left, right = sorted(corner % STRIDE for corner in corners)
            for row in range(top, bottom + 1):
                yield from range(row * STRIDE + left, row * STRIDE + right + 1)


@dataclass
class Request:
    colour: int
    interval: int = 100  # centiseconds between reports
    minmoves: int = 1
    maxmoves: int = MAX_MOVES
    extras: set[str] = field(default_factory=set)
    barred: Array = field(default_factory=lambda: np.zeros((2, POINTS), np.uint8))  # as a Goban's
    may_resign: bool = True
    cleanup: bool = False  # whether to capture dead stones before passing

    @classmethod
    def parse(cls, arguments: Iterable[str], board: Goban, kata: bool) -> Request:
        request, words = cls(board.turn - BLACK), iter(arguments)
        lists: list[tuple[bool, int, set[int], int]] = []

        def value() -> str:
            if (following := next(words, None)) is None:
                raise InputError(f"syntax error: {word} lacks an argument")
            return following

        for word in words:
            if word.lower() in notation.COLOURS:
                request.colour = read_colour(word)
            elif word[0].isdecimal():
                request.interval = read_count(word)
            elif word in ("interval", "minmoves", "maxmoves"):
                setattr(request, word, read_count(value()))
            elif word in ("avoid", "allow"):
                colour, moves = read_colour(value()), set(_moves(value(), board.size))
                if not (depth := read_count(value())):
                    raise InputError(f"syntax error: the depth of {word} is at least 1")
                lists.append((word == "allow", colour, moves, min(depth, MAX_DEPTH)))
            elif kata and word in EXTRAS:
                if look_up(f"value of {word}", value().lower(), SWITCH):
                    request.extras.add(word)
            else:
                raise InputError(f"syntax error: unknown option {word[:20]!r}")
        allowed: list[set[int]] = [set(), set()]
        for allowing, colour, moves, _ in lists:
            allowed[colour] |= moves if allowing else set()
        for allowing, colour, moves, depth in lists:
            points = [*(set(range(POINTS)) - allowed[colour] if allowing else moves - {RESIGN})]
            request.barred[colour, points] = request.barred[colour, points].clip(min=depth)
            request.may_resign &= allowing or colour != request.colour or RESIGN not in moves
        return request

    def restrict(self, board: Goban) -> Goban:
        board.barred[:], board.longest_bar = self.barred.ravel(), int(self.barred.max())
        return board
