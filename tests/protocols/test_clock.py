import time
from types import SimpleNamespace

import pytest

from mcts_purex.bandit.spending import Limits
from mcts_purex.games import load_game
from mcts_purex.protocols.clock import Clock, Pacer
from mcts_purex.search.searcher import Searcher


@pytest.mark.parametrize(
    "clock", [Clock(60, 1), Clock(0.05), Clock(5, 0, 1), Clock(0.2, 10), Clock(-1)]
)
def test_the_deadline_leaves_time_on_the_clock(clock):
    deadline = clock.limits(Limits(), start=0).deadline
    assert 0 <= deadline <= max(clock.remaining - clock.overhead, 0)
    assert deadline > 0 or clock.remaining < 0


def stops(lead, share, pacing):
    """Whether a search stops after this share of its planned time."""
    searcher = Searcher(load_game("connect4"), "uniform/eba", tunables={"pacing": pacing})
    searcher.search(Limits(700), seed=0)
    searcher.root.value[:] = 0.5
    searcher.root.value[searcher.choice()] += lead
    began, stopped = time.perf_counter() - 1000 * share, []
    limits = Limits(target=began + 1000)
    Pacer(searcher)(
        SimpleNamespace(limits=limits, began=began, planned=False, stop=lambda: stopped.append(1))
    )
    return bool(stopped)


def test_a_clear_choice_banks_time_and_a_close_one_spends_it():
    assert stops(lead=0.3, share=0.5, pacing=1) and not stops(lead=0.3, share=0.3, pacing=1)
    assert stops(lead=0, share=1.6, pacing=1) and not stops(lead=0, share=1.4, pacing=1)


@pytest.mark.parametrize("lead", [0, 0.3])
def test_without_pacing_every_move_takes_the_planned_time(lead):
    assert stops(lead, share=1.01, pacing=0) and not stops(lead, share=0.99, pacing=0)
