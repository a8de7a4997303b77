"""Nim as a plug-in: take any number of stones from one heap; whoever takes the last one wins.

A position is the heaps and then the moves, as in `3,4,5 a2 c1`.
"""

import numpy as np

from mcts_purex import Game, InputError, Position, Rules, array, kernel


class Heaps(Position):
    stones: np.ndarray = array(np.int64, 3)


@kernel
def legal(heaps: Heaps, moves):
    """List the moves, each a number below 65,536. A finished game has none."""
    count = 0
    for heap in range(3):
        for taken in range(1, heaps.stones[heap] + 1):
            moves[count] = 10 * heap + taken
            count += 1
    return count


@kernel
def play(heaps: Heaps, move):
    heaps.stones[move // 10] -= move % 10


@kernel
def result(heaps: Heaps):
    """The reward of the player to move, who has no move."""
    return 0.0


class Nim(Game):
    name = "nim"
    rules = Rules(legal, play, result)
    start_text = "3,4,5"
    opening_plies = 1
    study_plies = (0, 3)

    def split(self, text):
        head, *names = text.split() or [self.start_text]
        return head, names

    def setup(self, head):
        sizes = head.split(",")
        if len(sizes) != 3 or not all(len(size) == 1 and size.isdecimal() for size in sizes):
            raise InputError(f"expected three heaps of 0 to 9 stones, not {head!r}")
        return Heaps(stones=[int(size) for size in sizes])

    def move_name(self, move):
        return f"{'abc'[move // 10]}{move % 10}"
