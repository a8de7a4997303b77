"""The root's arms as lines of analysis, in Leela Zero's format or in KataGo's."""

from collections.abc import Callable

import numpy as np

from mcts_purex.games.go.board import EDGE, STRIDE, Goban, play
from mcts_purex.games.go.learned import chance_in
from mcts_purex.protocols.gtp.history import SIGNS
from mcts_purex.protocols.gtp.outlook import Outlook, look
from mcts_purex.protocols.gtp.request import Request
from mcts_purex.protocols.snapshots import Feed, Snapshot, Variation
from mcts_purex.search.searcher import Arm, Searcher

CONFIDENCE = 2  # deviations from a value down to its `lcb`


def _lcb(variation: Variation) -> float:
    return max(variation.arm.value - CONFIDENCE * variation.doubt, 0)


class LeelaReporter:
    """Visits are the root's own pulls, so the board shows the allocation."""

    def __init__(
        self, searcher: Searcher, board: Goban, request: Request, write: Callable[[str], None]
    ) -> None:
        self.searcher, self.board, self.request = searcher, board, request
        self.sign, self.outlooks = SIGNS[request.colour], dict[int, Outlook]()  # by move
        interval = max(request.interval, 1) / 100
        self.feed = Feed(interval, lambda snapshot: write(self._line(snapshot) + "\n"), self._shown)

    def _after(self, arm: Arm) -> Outlook:
        if arm.code not in self.outlooks:
            play(after := self.board.copy(), arm.code)
            self.outlooks[arm.code] = look(after, 1)
        return self.outlooks[arm.code]

    def _chance(self, value: float, arm: Arm) -> float:
        lead, greed = self.sign * self._after(arm).lead, self.searcher.tunables["greed"]
        return chance_in(value, lead, self.board.size, greed)

    def _shown(self) -> list[Arm]:
        least, most = max(self.request.minmoves, 1), max(self.request.maxmoves, 1)
        return [arm for k, arm in enumerate(self.searcher.arms()) if arm.pulls or k < least][:most]

    def _line(self, snapshot: Snapshot) -> str:
        return " ".join(self._info(variation, k) for k, variation in enumerate(snapshot.variations))

    def _info(self, variation: Variation, order: int) -> str:
        return (
            f"info move {variation.arm.move} visits {variation.arm.pulls} "
            f"{self._values(variation)} order {order} pv {' '.join(variation.moves)}"
        )

    def _values(self, variation: Variation) -> str:
        arm = variation.arm
        shares = self._chance(arm.value, arm), arm.prior, self._chance(_lcb(variation), arm)
        return "winrate {} prior {} lcb {}".format(*(round(10_000 * share) for share in shares))


class KataReporter(LeelaReporter):
    """Adds the outlook of the position, and that after each move, for the player to move."""

    def __init__(
        self, searcher: Searcher, board: Goban, request: Request, write: Callable[[str], None]
    ) -> None:
        super().__init__(searcher, board, request, write)
        self.outlook, points = look(board), np.flatnonzero(board.colour != EDGE).tolist()
        self.points = sorted(points, key=lambda point: -(point // STRIDE))  # from the top left

    def _line(self, snapshot: Snapshot) -> str:
        line = super()._line(snapshot)
        if "rootInfo" in self.request.extras:
            scores = self._scores(snapshot.variations[0].arm, self.outlook)
            line += f" rootInfo visits {snapshot.simulations} {scores}"
        return line + self._maps("ownership", self.outlook)

    def _info(self, variation: Variation, order: int) -> str:
        maps = self._maps("movesOwnership", self._after(variation.arm))
        return super()._info(variation, order) + maps

    def _values(self, variation: Variation) -> str:
        arm, lcb = variation.arm, _lcb(variation)
        return (
            f"{self._scores(arm, self._after(arm))} prior {arm.prior:.6f} "
            f"lcb {self._chance(lcb, arm):.6f} utilityLcb {2 * lcb - 1:.6f}"
        )

    def _scores(self, arm: Arm, outlook: Outlook) -> str:
        """Sabaki reads a win rate without a decimal point as Leela Zero's."""
        lead = f"{self.sign * outlook.lead:.2f}"
        return (
            f"utility {2 * arm.value - 1:.6f} winrate {self._chance(arm.value, arm):.6f} "
            f"scoreMean {lead} scoreStdev {outlook.deviation:.2f} "
            f"scoreLead {lead} scoreSelfplay {lead}"
        )

    def _maps(self, name: str, outlook: Outlook) -> str:
        ownership = self.sign * outlook.ownership[self.points]
        deviation = np.sqrt(np.maximum(1 - ownership**2, 0))  # of a point that goes to one or other
        return "".join(
            f" {key} {' '.join(f'{value:.3f}' for value in values.tolist())}"
            for key, values in ((name, ownership), (f"{name}Stdev", deviation))
            if key in self.request.extras
        )
