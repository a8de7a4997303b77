"""Connect Four. A position is the columns played, 1 to 7, as in `4453`."""

from collections.abc import Sequence
from typing import ClassVar

from mcts_purex.compiled.jit import kernel
from mcts_purex.compiled.struct import Array
from mcts_purex.games.diagram import diagram
from mcts_purex.games.evaluator import Position
from mcts_purex.games.game import Game, Rules

COLUMNS, ROWS = 7, 6
HEIGHT = ROWS + 1  # a spare bit on each column keeps lines from wrapping


class Grid(Position):
    last: int  # the discs of the player who has just moved
    discs: int
    won: int


@kernel
def legal(grid: Grid, moves: Array) -> int:
    count = 0
    for column in range(COLUMNS):
        moves[count] = column
        count += ~grid.discs >> (column * HEIGHT + ROWS - 1) & 1
    return 0 if grid.won else count


@kernel
def play(grid: Grid, column: int) -> None:
    discs = grid.discs | (grid.discs + (1 << column * HEIGHT))
    last = discs ^ grid.last
    fours = 0
    for k in range(4):  # up, then the diagonals and across; a tuple would not be unrolled
        step = HEIGHT - 2 + k if k else 1
        pairs = last & last >> step
        fours |= pairs & pairs >> 2 * step
    grid.last, grid.discs, grid.won = last, discs, fours


@kernel
def result(grid: Grid) -> float:
    return 0.0 if grid.won else 0.5


class ConnectFour(Game):
    name = "connect4"
    rules = Rules(legal, play, result)
    evaluators: ClassVar = {"playout": {"exploration": 0.5}}
    opening_plies = 8
    study_plies = (10, 22)

    def setup(self, head: str) -> Grid:
        return Grid()

    def move_name(self, move: int) -> str:
        return str(move + 1)

    def split(self, text: str) -> tuple[str, list[str]]:
        return "", list("".join(text.split()))

    def join(self, head: str, names: Sequence[str]) -> str:
        return "".join(names)

    def draw(self, text: str) -> str:
        columns = [int(name) - 1 for name in self.split(text)[1]]
        discs = {(x, columns[:ply].count(x)): ply % 2 for ply, x in enumerate(columns)}
        return diagram("1234567", ROWS, discs, ("#d7263d", "#f4c20d"), "#2b59c3")
