"""A finished game's chains by their status, and its score."""

from mcts_purex.games.go.board import BLACK
from mcts_purex.games.go.rules import margin
from mcts_purex.protocols.gtp.history import SIGNS, History, without
from mcts_purex.protocols.gtp.life import DEAD, chains, final_ownership, lost_chains
from mcts_purex.protocols.gtp.seki import beside, fill_dame, open_ground, territories


class Status:
    def __init__(self, history: History) -> None:
        board, rules = history.board, history.rules
        dead = lost_chains(board, ownership := final_ownership(board), DEAD)
        living = [chain for chain in chains(board) if chain not in dead]
        cleared = without(board, {stone for chain in dead for stone in chain})
        dame, seki = fill_dame(cleared.colour.tolist())
        self.board, self.lead = board, margin(cleared) - history.allowance
        self.lead += round(ownership[open_ground(cleared.colour.tolist())].sum())
        if rules.tax == "SEKI":
            for region, owner in territories(cleared.colour.tolist()):
                if beside(region) & seki:
                    self.lead -= SIGNS[owner - BLACK] * len(region)
        # Short of two passes, neutral points are filled in turn. As in GNU Go, Black begins if no
        # move has been played.
        if board.passes < 2 and dame % 2 and not rules.territory:
            self.lead += 1 if board.turn == BLACK or not history.plays else -1
        self.chains = {
            "dead": dead,
            "seki": [chain for chain in living if chain[0] in seki],
            "alive": [chain for chain in living if chain[0] not in seki],
        }
