"""Speed, and a signature that changes whenever the search does."""

import time
import zlib
from typing import TypedDict, cast

from mcts_purex.games.chess import Chess
from mcts_purex.games.chess.board import Board
from mcts_purex.games.chess.perft import MAX_DEPTH, leaves
from mcts_purex.search.analysis import analyse_all
from mcts_purex.specs import whole

MIDDLEGAMES = (
    "r1bq1rk1/pp2bppp/2n1pn2/3p4/2PP4/2N2N2/PP2BPPP/R2QKB1R w KQ - 0 9",
    "r2q1rk1/1b1nbppp/p2ppn2/1p6/3NPP2/1BN1B3/PPP1Q1PP/R4RK1 w - - 0 12",
    "2rq1rk1/pb1nbppp/1p2pn2/2pp4/2PP4/1PN1PN2/PB2BPPP/2RQ1RK1 w - - 4 12",
    "r1b2rk1/ppp1n1bp/3p2p1/2PPpp1n/1P2P3/2N2NP1/P3BP1P/R1BQR1K1 w - - 1 13",
    "3r1rk1/pp3ppp/2n1bn2/2q5/4N3/P1N1P3/1PQ1BPPP/3R1RK1 b - - 3 17",
    "2r3k1/1p3pp1/p2p1n1p/3Pp3/1q2P3/1P1Q1N1P/P4PP1/3R2K1 w - - 0 25",
)


class Count(TypedDict):
    nodes: int
    cpu_seconds: float


class Bench(Count):
    signature: str


def perft(fen: str = "startpos", depth: int = 5, chess960: bool = False) -> Count:
    """The number of move sequences of `depth` plies."""
    board, depth = cast(Board, Chess(chess960).parse(fen)), whole("depth", depth, 0, MAX_DEPTH)
    leaves(board, 1)  # compiles
    start = time.thread_time()
    return Count(nodes=leaves(board, depth), cpu_seconds=time.thread_time() - start)


def bench(
    budget: int | str = 100_000, strategy: str | None = None, evaluator: str | None = None
) -> Bench:
    """Search six middlegames. `nodes` are simulations; the signature is a checksum of the pulls."""
    strategies = [strategy] if strategy else []
    results = list(
        analyse_all(MIDDLEGAMES, strategies=strategies, budget=budget, evaluator=evaluator)
    )
    pulls = [(arm["move"], arm["pulls"]) for result in results for arm in result["arms"]]
    return Bench(
        nodes=sum(result["simulations"] for result in results),
        cpu_seconds=sum(result["cpu_seconds"] for result in results),
        signature=f"{zlib.crc32(repr(pulls).encode()):08x}",
    )
