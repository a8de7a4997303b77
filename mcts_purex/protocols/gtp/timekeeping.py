"""GTP's clock: main time, then Canadian overtime."""

from dataclasses import dataclass

from mcts_purex.protocols.clock import Clock

OVERHEAD = 0.1  # seconds; controllers round the clock to whole ones
MOVES_PER_POINT = 0.5  # of those still empty


@dataclass
class Timer:
    """One colour's. It runs by itself between the controller's `time_left` commands."""

    left: float
    period: float = 0.0
    period_stones: int = 0
    stones: int = 0  # to be played in `left`; 0 during main time

    def __post_init__(self) -> None:
        self.spend(0, stones=0)

    def clock(self, vacant: int) -> Clock:
        if self.stones:
            return Clock(self.left, 0, self.stones, OVERHEAD)
        overtime = self.period / self.period_stones if self.period_stones else 0
        return Clock(self.left + overtime, overtime, 8 + int(MOVES_PER_POINT * vacant), OVERHEAD)

    def spend(self, seconds: float, stones: int = 1) -> None:
        self.left -= seconds
        if not self.stones and self.left <= 0 and self.period_stones:
            self.left, self.stones = self.left + self.period, self.period_stones
        if self.stones and stones:
            self.stones -= 1
            if not self.stones:
                self.left, self.stones = self.period, self.period_stones
