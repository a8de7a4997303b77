"""The tree's memory: what it holds, what it gives up, and that threads keep it whole."""

import functools

import chess
import numpy as np
import pytest
from trees import cells_under, check_memory, check_proofs, edges, expectimax, node_of, searched

from mcts_purex.bandit.spending import Limits
from mcts_purex.compiled.jit import kernel
from mcts_purex.search.proofs import set_proof
from mcts_purex.search.survey import select
from mcts_purex.search.tree import CELL, POOL, WORDS

MIDDLEGAME = "r1bq1rk1/pp2bppp/2n1pn2/2pp4/3P1B2/2PBPN2/PP1N1PPP/R2QK2R w KQ - 0 8"
KING_HUNT = "r1b1kb1r/pppp1ppp/5q2/4n3/3KP3/2N3PN/PPP4P/R1BQ1B1R b kq - 0 1"


@kernel
def descend(walker, arm):
    return walker.descend(walker, arm)


@kernel
def finish(walker, reward):
    walker.reward = reward
    return walker.finish(walker)


def shrunk(game, text, cells, strategy=None, **options):
    """A searcher with far less than the least hash, so that its memory goes round soon."""
    searcher = searched(game, text, 1, strategy, hash_mb=1, **options)
    searcher.tree.cells = searcher.tree.cells[: POOL + cells]
    searcher.clear()
    return searcher


def laps(searcher):
    """Each cell that is used again is pushed and popped."""
    return (searcher.tree.free >> 32) / 2 / (len(searcher.tree.cells) - POOL)


def mates(fen, line):
    board = chess.Board(fen)
    for name in line:
        board.push_uci(name)
    return board.is_checkmate()


def test_a_chess_simulation_takes_under_a_hundred_bytes_of_the_hash():
    searcher = searched("chess", MIDDLEGAME, 2_650_000 * 4 // 256, hash_mb=4)
    tree = searcher.tree
    assert searcher.fullness < 1 and not tree.free
    assert tree.cells.nbytes + tree.table.nbytes + tree.amaf.nbytes <= 4 << 20
    assert CELL.itemsize == 128 and not tree.cells.ctypes.data % 128


@pytest.mark.parametrize("threads", [1, 6])
@pytest.mark.parametrize(
    ("game", "text", "simulations"),
    [("chess", MIDDLEGAME, 60_000), ("connect4", "4453", 150_000), ("go:size=5", "", 20_000)],
)
def test_a_full_tree_stays_whole_over_many_laps_and_moves(game, text, simulations, threads):
    searcher = shrunk(game, text, 1500, threads=threads)
    for move in range(3):
        searcher.search(Limits(simulations), move)
        check_memory(searcher.tree)
        check_proofs(searcher)
        line = searcher.line(searcher.best())
        searcher.game.parse(text := searcher.game.extend(text, *line[:1]))
        searcher.game.parse(searcher.game.extend(text, *line[1:]))
        assert len(line) > 5 or searcher.best().proof
        searcher.play(searcher.best().code)
        check_memory(searcher.tree)
    assert laps(searcher) > 5


@pytest.mark.parametrize("threads", [1, 6])
@pytest.mark.parametrize("game", ["tree:branching=3,depth=9", "irregular:depth=9,luck=1"])
def test_proofs_stay_true_and_whole_while_memory_goes_round(game, threads):
    proofs = 0
    for number in range(200):  # how many proofs a tree keeps depends on the threads' timing
        if number >= 4 and proofs > 10:
            break
        searcher = shrunk(game, str(number), 300, "uniform/eba+uniform", threads=threads)
        searcher.begin(number)
        for simulations in (300, 1000, 3000, 20_000):
            searcher.spending(Limits(simulations)).run()
            check_memory(searcher.tree)
            proofs += check_proofs(searcher, functools.partial(expectimax, searcher.game))
        assert laps(searcher) > 2 or searcher.root.solved
    assert proofs > 10


def test_the_most_visited_nodes_outlive_the_rest():
    searcher = shrunk("connect4", "", 2000, "uct", proving=False)
    searcher.search(Limits(200_000), 0)
    tree = searcher.tree
    live = tree.cells["state"][cells_under(tree, tree.root)]
    assert laps(searcher) > 5 and tree.cheap > 20 and (live > tree.cheap).mean() > 0.3
    assert sorted(live)[-500] > 200


def test_the_lines_of_several_moves_stay_long():
    searcher, lengths = shrunk("chess", MIDDLEGAME, 2500), []
    searcher.begin(0)
    for simulations in range(20_000, 200_001, 20_000):
        searcher.spending(Limits(simulations)).run()
        lengths.append([len(searcher.line(arm)) for arm in searcher.arms()[:4]])
    assert laps(searcher) > 10 and min(map(min, lengths)) >= 6


def test_a_mate_keeps_its_line_and_is_still_proven_two_moves_later():
    searcher = searched("chess", KING_HUNT, 1, "uniform/eba", hash_mb=1)
    searcher.begin(0, enough=0)
    searcher.spending(Limits(100_000)).run()
    best, line = searcher.best(), searcher.line(searcher.best())
    assert laps(searcher) > 3 and best.proof == len(line) == 5 and mates(KING_HUNT, line)
    for name in line[:2]:
        searcher.play(searcher.game.move(searcher.position, name))
    searcher.begin(1)
    assert searcher.best().proof == 3


@pytest.mark.parametrize(
    "fen",
    ["8/6p1/bQ5p/3R1k1q/8/4B1P1/P3rP1P/6K1 b - - 8 31", "5k2/3Q3P/8/5p2/p7/P5P1/8/K7 b - - 0 48"],
)
def test_every_mate_score_comes_with_a_line_that_mates(fen):
    searcher, board, shown = searched("chess", fen, 3000), chess.Board(fen), 0
    while not board.is_game_over() and board.ply() < chess.Board(fen).ply() + 4:
        searcher.search(Limits(3000), 0)
        for arm in searcher.arms():
            if arm.proof % 8192:
                line, shown = searcher.line(arm), shown + 1
                assert len(line) == abs(arm.proof) and mates(board.fen(), line)
        for name in searcher.line(searcher.best())[:2]:
            searcher.play(searcher.game.move(searcher.position, name))
            board.push_uci(name)
    assert shown


def test_a_stalled_simulation_stops_no_other_and_still_finishes():
    searcher = shrunk("connect4", "", 1000, "uct", threads=2, proving=False)
    stalled = searcher.walkers.pop()  # first, so that the tree does not depend on timing
    searcher.search(Limits(5000), 0)
    assert descend(stalled, searcher.choice())
    before = laps(searcher)
    searcher.spending(Limits(100_000)).run()
    assert laps(searcher) > before + 10
    finish(stalled, 0.5)
    check_memory(searcher.tree)


def test_a_batch_of_descents_spreads_out_and_finishes_in_any_order():
    searcher = searched("connect4", "", 2000, "uct", threads=16, proving=False)
    arm, leaves = searcher.best(), set()
    for walker in searcher.walkers:
        descend(walker, arm.index)
        leaves.add((walker.position.discs, walker.position.last))
    assert len(leaves) >= 8
    assert [finish(walker, 0.25) for walker in searcher.walkers[::-1]] == [0.25] * 16
    check_memory(searcher.tree)
    searcher.begin(0)
    assert {a.move: a.visits for a in searcher.arms()}[arm.move] == arm.visits + 16


@kernel
def choose(walker, index):
    return select(walker, index)


def test_a_thread_selects_among_the_children_that_it_saw_before_others_went_on():
    searcher = shrunk("connect4", "", 300, "uniform/eba+uniform")
    searcher.search(Limits(100), 0)
    walker, index = searcher.walkers[0], cells_under(searcher.tree, searcher.tree.root)[-1]
    walker.children.count, walker.children.open[0] = 1, True
    searcher.tree.cells["memory"][index, 0] = 3
    assert choose(walker, index) == 0


def test_a_shorter_mate_from_a_late_thread_changes_neither_a_proof_nor_its_line():
    searcher = searched("chess", KING_HUNT, 20_000)
    tree, best = searcher.tree, searcher.best()
    line, top = searcher.line(best), node_of(int(tree.words[tree.arms[best.index]]))
    reply = min(map(node_of, edges(tree, top)), key=lambda index: tree.cells["proof"][index] != -4)
    other = next(word for word in edges(tree, reply) if not node_of(word))
    edge = int(np.flatnonzero(tree.words[reply * WORDS :] == other)[0]) + reply * WORDS
    assert best.proof == 5 and tree.cells["proof"][reply] == -4

    prove_late(searcher.walkers[0], edge, reply)
    assert tree.cells["proof"][reply] == -4 and searcher.line(best) == line


@kernel
def prove_late(walker, edge, parent):
    set_proof(walker.tree, walker.promote(walker, edge), 1)
    set_proof(walker.tree, parent, -2)
