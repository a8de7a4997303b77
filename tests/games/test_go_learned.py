import numpy as np
import pytest

from mcts_purex.bandit.spending import Limits
from mcts_purex.compiled.jit import kernel
from mcts_purex.games.go import Go, learned
from mcts_purex.protocols.gtp.history import turn_to
from mcts_purex.search.searcher import Searcher

GAME = Go()


@pytest.fixture(scope="module")
def evaluator():
    return GAME.evaluator("network", {"greed": 0.2})


@kernel
def reward(evaluator, board):
    return evaluator.value(evaluator, board)


def test_the_cache_tells_positions_apart_and_refuses_a_torn_entry(evaluator):
    texts = ["E5 C4 G4", "G4 C4 E5", "komi=6.5 E5 C4 G4", "size=8 E5 C4 G4", "E5 C4 G4 pass"]
    boards = [*map(GAME.parse, texts), turn_to(GAME.parse(texts[0]), 0)]
    alone = []
    for board in boards:
        evaluator.start_afresh(evaluator)
        alone.append(reward(evaluator, board))
    evaluator.cache.words[:] = 0
    assert len(set(alone)) == len(boards) and [reward(evaluator, b) for b in boards] == alone
    evaluator.network.lead = 99  # any evaluation would replace it
    assert [reward(evaluator, b) for b in boards] == alone and evaluator.network.lead == 99
    evaluator.cache.words[np.flatnonzero(evaluator.cache.words)[::30]] += 1
    assert [reward(evaluator, b) for b in boards] == alone and evaluator.network.lead != 99


def test_threads_share_a_cache_and_a_new_tree_forgets_it():
    searcher = Searcher(GAME, threads=2, hash_mb=1)
    first, second = (walker.evaluator for walker in searcher.walkers)
    for afresh in (False, True):
        value, second.network.lead = reward(first, GAME.start()), 99
        if afresh:
            searcher.clear()
        assert reward(second, GAME.start()) == value and (second.network.lead != 99) == afresh


def test_a_won_game_is_worth_more_with_more_points(evaluator):
    boards = [GAME.parse(f"komi={komi} E5 C4") for komi in (50, 30, 7.5, -15, -35)]
    rewards = [reward(evaluator, board) for board in boards]
    assert 0 < rewards[0] < 0.1 and 0.9 < rewards[-1] < 1 and min(np.diff(rewards)) > 0.005
    chance = learned.chance_in(rewards[-1], evaluator.network.lead, 9, evaluator.greed)
    assert chance == pytest.approx(evaluator.network.chance, abs=1e-6)


@pytest.mark.parametrize(("size", "lines"), [(9, {4, 5}), (13, {3, 4}), (19, {3, 4})])
def test_it_opens_as_people_do(size, lines):
    searcher = Searcher(Go(size), hash_mb=1)
    searcher.search(Limits(50), 0)
    assert {min(k, size + 1 - k) for k in divmod(searcher.best().code, 21)} <= lines
