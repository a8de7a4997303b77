"""What every oracle offers."""

import math
from abc import ABC, abstractmethod

from mcts_purex.games.game import Game


def logistic(x: float) -> float:
    """By tanh, which a mate's score cannot overflow."""
    return (1 + math.tanh(x / 2)) / 2


class Unknown(Exception):
    """The oracle cannot value this position. The message says why."""


class Oracle(ABC):
    description: str  # everything that its values depend on
    approximate = False

    def __init__(self, game: Game, path: str, effort: int | None) -> None:
        self.game = game

    @abstractmethod
    def values(self, text: str) -> dict[str, float]:
        """The value in [0, 1] of each legal move, for the player who makes it."""

    def close(self) -> None:  # noqa: B027  (most hold nothing)
        pass
