import itertools
import math

import numpy as np
import pytest

from mcts_purex import Forecaster, bandit_regret, explore_continuum, minimise_cumulative_regret
from mcts_purex.bandit import bounds
from mcts_purex.bandit.continuous import Continuum


def test_exact_regret_equals_enumeration():
    means, total = [0.6, 0.5, 0.2], 0.0
    for wins in itertools.product(range(3), repeat=3):
        chance = math.prod(
            math.comb(2, w) * m**w * (1 - m) ** (2 - w) for w, m in zip(wins, means, strict=True)
        )
        total += chance * np.mean(
            [0.6 - m for w, m in zip(wins, means, strict=True) if w == max(wins)]
        )
    assert bounds.exact_uniform_eba(means, 6) == pytest.approx(total)


def test_uniform_eba_has_its_exact_regret():
    means = [0.5] + [0.4] * 19
    for row in bandit_regret(means, ["uniform/eba"], [20, 200, 2000], 4000):
        exact = bounds.exact_uniform_eba(means, row["budget"])
        assert row["simple_regret"] == pytest.approx(exact, abs=4 * row["stderr"])


@pytest.mark.parametrize("family", ["uniform/eba", "ucb/mpa", "ucb/edp"])
def test_measured_regret_lies_under_every_bound(family):
    means, budgets = [0.8, 0.4, 0.2], [30, 150, 600, 3000]
    measured = bandit_regret(means, [family], budgets, 1000)
    for name, bound in bounds.for_strategy(family, 2, means).items():
        valid = [
            (row["simple_regret"], bound(row["budget"])) for row in measured if bound(row["budget"])
        ]
        assert min(limit for _, limit in valid) < 0.3, f"{name} says nothing here"
        assert all(regret <= limit for regret, limit in valid), name


def test_values_and_conditions():
    means = [0.9, 0.4]
    assert bounds.proposition_1(means, 8) == pytest.approx(0.5 / math.e)
    assert bounds.theorem_2(means, 1000, 2) == pytest.approx(2 / 499**2)
    assert bounds.theorem_5(means, 1000, 2) == pytest.approx(1 / 499**2)
    assert bounds.lemma_1(means, 1000, 2, [0.5, 0.5]) == pytest.approx(1 / 499**2)
    assert bounds.remark_2(4, 100) == pytest.approx(0.01)
    for invalid in (
        bounds.proposition_1(means, 9),
        bounds.corollary_3(2, 2),
        bounds.theorem_2(means, 100, 2),
        bounds.theorem_3(2, 1000, 1),
        bounds.theorem_5(means, 100, 2),
        bounds.lemma_1(means, 1000, 2, [0.3, 0.7]),
        bounds.remark_3(2, 100, 0.5),
    ):
        assert invalid is None


def hill(rng):
    return lambda x: float(rng.random() < 1 - abs(x - 0.3))


def test_each_regime_pulls_a_new_point_and_then_all_of_them():
    points = itertools.count()
    forecaster = Continuum(lambda rng: next(points))
    assert [forecaster.ask() for _ in range(9)] == [0, 0, 1, 0, 1, 2, 0, 1, 2]


def test_simple_regret_on_a_continuum_falls():
    def regret(budget):
        found = (
            explore_continuum(
                hill(np.random.default_rng(99 + k)), lambda rng: rng.random(), budget, k
            )
            for k in range(15)
        )
        return np.mean([abs(x - 0.3) for x in found])

    assert regret(5000) < min(0.05, regret(20) / 2)


def test_lemma_2_makes_cumulative_regret_small():
    rng, means = np.random.default_rng(0), [0.1, 0.8, 0.2]
    plays = minimise_cumulative_regret(
        Forecaster(3, "uniform/eba"), lambda arm: float(rng.random() < means[arm]), 5000
    )
    assert len(plays) == 5000
    assert np.mean([0.8 - means[play.arm] for play in plays]) < 0.03
