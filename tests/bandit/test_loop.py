import time

import pytest
from support import EXAMPLES

from mcts_purex import Forecaster, InputError, bandit_regret, load_plugins
from mcts_purex.bandit import spending
from mcts_purex.bandit.budget import Budget

HARD = [0.5] + [0.4] * 19


def test_published_error_rates():
    uniform, rejects = bandit_regret(HARD, ["uniform/eba", "successive-rejects/eba"], [2000], 3000)
    assert uniform["error_rate"] == pytest.approx(0.44, abs=0.03)
    assert rejects["error_rate"] == pytest.approx(0.19, abs=0.03)
    assert uniform["cumulative_regret"] == pytest.approx(190)


def test_listing_the_best_arm_first_gives_no_advantage():
    (row,) = bandit_regret([1.0] + [0.0] * 9, ["uniform/eba"], [1], 2000)
    assert row["error_rate"] == pytest.approx(0.9, abs=0.03)


def test_a_result_does_not_depend_on_what_else_is_measured():
    strategies, budgets = ["ucb/edp", "top-two-thompson/edp", "sequential-halving/eba"], [50, 400]
    together = bandit_regret(HARD, strategies, budgets, 40, seed=5)
    assert together == [
        bandit_regret(HARD, [s], [b], 40, seed=5)[0] for s in strategies for b in budgets
    ]
    assert together != bandit_regret(HARD, strategies, budgets, 40, seed=6)


def test_time_spent_waiting_does_not_count_against_a_cpu_budget(monkeypatch):
    explore = spending.explore
    monkeypatch.setattr(spending, "explore", lambda *a: (explore(*a), time.sleep(0.01)))
    bandit_regret(HARD, ["ucb/eba"], [1], 1)
    before = time.thread_time()
    bandit_regret(HARD, ["ucb/eba"], ["5ms"], 1)
    assert time.thread_time() - before >= 0.005


def test_halving_divides_a_time_budget():
    (row,) = bandit_regret([1.0] + [0.0] * 7, ["sequential-halving/eba"], ["20ms"], 5)
    assert 1 - row["cumulative_regret"] / row["pulls"] == pytest.approx(70 / 240, abs=0.07)


@pytest.mark.parametrize(
    ("text", "label"), [(5000, 5000), ("5000", 5000), ("0.1s", "100ms"), (" 2 S", "2s")]
)
def test_budgets(text, label):
    assert Budget.parse(text).label == label


@pytest.mark.parametrize("text", ["0", "-5", "1.5", "0ms", "5m", "", "1" * 20, True])
def test_bad_budgets(text):
    with pytest.raises(InputError, match="budget"):
        Budget.parse(text)


def test_pending_pulls_spread_over_the_arms():
    forecaster = Forecaster(4)
    assert {forecaster.ask() for _ in range(4)} == {0, 1, 2, 3}


def test_tell_refuses_what_was_not_asked_or_is_out_of_range():
    forecaster = Forecaster(2)
    arm = forecaster.ask()
    for bad in ((1 - arm, 0.5), (arm, 1.5), (arm, float("nan")), (2, 0.5)):
        with pytest.raises(InputError):
            forecaster.tell(*bad)
    assert forecaster.pulls == [0, 0]


def test_a_users_rules_run_like_built_in_ones():
    load_plugins([EXAMPLES / "greedy.py"])
    own, uniform = bandit_regret(
        HARD, ["epsilon-greedy:epsilon=1/cautious", "uniform/eba"], [200], 100
    )
    assert own | {"strategy": "uniform/eba"} == uniform


@pytest.mark.parametrize(
    ("body", "error", "message"),
    [
        ("return arms.count", InputError, "open arm"),
        ("return arms.nothing", InputError, "Numba cannot compile broken"),
        ("return open('file')", InputError, "Numba cannot compile broken"),
        ("return arms.pulls[99]", IndexError, "out of bounds"),
        ("return 0.5", InputError, "Numba cannot compile broken"),
        ("raise ValueError('mine')", ValueError, "mine"),
        ("return (", InputError, "SyntaxError"),
    ],
)
def test_a_broken_rule_says_why(tmp_path, body, error, message):
    path = tmp_path / "broken.py"
    path.write_text(
        f"from mcts_purex import allocation\n@allocation\ndef broken(arms):\n    {body}\n"
    )
    with pytest.raises(error, match=message):
        load_plugins([path])
        bandit_regret(HARD, ["broken/eba"], [5], 1)
