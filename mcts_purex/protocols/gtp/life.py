"""Which stones are dead at the end of a game."""

import numpy as np

from mcts_purex.games.go.board import BLACK, Goban
from mcts_purex.protocols.gtp.history import SIGNS
from mcts_purex.protocols.gtp.outlook import Ownership, either_way

DEAD = 0.3  # the degree to which a chain's points must be the opponent's


def chains(board: Goban) -> list[list[int]]:
    return [np.flatnonzero(board.head == head).tolist() for head in np.unique(board.head)[1:]]


def lost_chains(board: Goban, ownership: Ownership, degree: float) -> list[list[int]]:
    return [
        chain
        for chain in chains(board)
        if ownership[chain].mean() * SIGNS[board.colour[chain[0]] - BLACK] < -degree
    ]


def final_ownership(board: Goban) -> Ownership:
    return np.mean(either_way(board), axis=0)


def dead_chains(board: Goban) -> list[list[int]]:
    return lost_chains(board, final_ownership(board), DEAD)
