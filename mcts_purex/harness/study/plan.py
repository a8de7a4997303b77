"""One part of a study against the store: what it pins, what it lacks, and the tasks for that."""

import itertools
import json
from collections.abc import Iterable, Iterator
from typing import Any

from mcts_purex.bandit.strategy import Strategy
from mcts_purex.errors import InputError
from mcts_purex.harness import fingerprint, suites
from mcts_purex.harness.executor import Executor
from mcts_purex.harness.store import Store
from mcts_purex.harness.study.material import Material
from mcts_purex.harness.study.settings import Part
from mcts_purex.harness.study.tasks import Cell, Decisions, Unit, searcher_for
from mcts_purex.plugins import Plugin
from mcts_purex.specs import sweep

STORED = "SELECT strategy, budget FROM decisions WHERE suite = ? AND position = ? AND repeat = ?"


def _any_timed(cells: Iterable[Cell]) -> bool:
    return any(budget.endswith("s") for _, budget in cells)


class Plan:
    """Use in order: `adopt`, `enrol`, then `tasks`. Strategies go by their full form."""

    def __init__(self, part: Part, seed: int, plugins: tuple[Plugin, ...]) -> None:
        self.part, self.seed, self.plugins = part, seed, plugins
        self.budgets = [str(budget) for budget in dict.fromkeys(part.budgets)]
        self.timed = any(isinstance(budget, str) for budget in part.budgets)
        self.strategies: dict[str, Strategy] = {}
        self.pins: dict[str, Any] = {}
        for strategy in map(Strategy.parse, sweep(part.strategies)):
            self.strategies.setdefault(str(strategy), strategy)
            for choice in (strategy.allocation, strategy.recommendation):
                choice.bound  # noqa: B018  (compiles it, or says why not)
                self.pins[f"rule {choice.rule.name}"] = fingerprint.origin(choice.rule, plugins)
        self.baseline = str(Strategy.parse(part.baseline or "uct"))
        if self.baseline not in self.strategies:
            if part.baseline:
                raise InputError(f"the baseline {part.baseline} is not among the strategies")
            self.baseline = next(iter(self.strategies))

    def adopt(self, material: Material) -> None:
        self.suite, self.search, title = material.suite, "", self.part.title or material.title
        part = self.part = self.part.model_copy(update={"title": title, "game": self.suite.game})
        if not self.suite.positions:
            raise InputError(f"{title} has no position to study: {suites.losses(self.suite)}")
        pins = material.pins | {"game": self.suite.game, "oracle": self.suite.oracle}
        if not part.means:
            searcher = searcher_for(part)  # also fills the disk cache for the workers
            pins |= {"evaluator": searcher.evaluator, "set of tunables": searcher.tunables}
            pins |= {"hash": part.hash, "proving switch": part.proving}
            proving = "on" if part.proving else "off"
            self.search = f"{searcher.evaluator} evaluator, proving {proving}"
        self.pins |= {f"{key} for {title}": pin for key, pin in pins.items()}

    @property
    def size(self) -> int:
        cells = len(self.strategies) * len(self.budgets)
        return len(self.suite.positions) * self.part.repeats * cells

    def enrol(self, store: Store) -> None:
        """Give the suite, its positions and its strategies their numbers in the store."""
        labels, described = store.note("strategies", {}), store.note("suites", {})
        parameters, title = store.note("parameters", {}), self.part.title
        for full, strategy in self.strategies.items():
            names = {"rule": strategy.allocation.rule.name, "by": strategy.recommendation.rule.name}
            labels[full], parameters[full] = strategy.label, strategy.allocation.values | names
        if title in described and not self.part.baseline:
            self.baseline = described[title]["baseline"]
        about = {"means": self.part.means, "baseline": self.baseline, "search": self.search}
        described[title] = self.suite.model_dump(exclude={"positions"}) | about
        self.number = list(described).index(title)
        self.labels = {list(labels).index(full): labels[full] for full in self.strategies}

        rows = [
            (self.number, k, labelled.position, labelled.source, json.dumps(labelled.values))
            for k, labelled in enumerate(self.suite.positions)
        ]
        query = "SELECT text FROM positions WHERE suite = ? ORDER BY position"
        stored = list(store.rows(query, self.number))
        if any(text != row[2] for (text,), row in zip(stored, rows, strict=False)):
            raise InputError(
                f"the oracle now values other positions of {title} than when {store.folder} was "
                "begun; choose another output folder"
            )
        store.write_notes(strategies=labels, suites=described, parameters=parameters)
        store.insert("positions", rows)

    def missing(self, store: Store, remote: bool) -> Iterator[Unit]:
        cells = tuple(itertools.product(self.labels, self.budgets))
        for repeat in range(self.part.repeats):
            for k, labelled in enumerate(self.suite.positions):
                stored = set(store.rows(STORED, self.number, k, repeat))
                lacking = tuple(cell for cell in cells if cell not in stored) if stored else cells
                if remote and _any_timed(stored) and _any_timed(lacking):
                    raise InputError(
                        "CPU-time results cannot be added to on a cluster: those of one position "
                        "must come from one worker. Choose another output folder"
                    )
                if lacking:
                    yield Unit(k, repeat, labelled.position, labelled.values, lacking)

    def tasks(self, store: Store, executor: Executor) -> Iterator[Decisions]:
        units = self.missing(store, executor.remote)
        while batch := list(itertools.islice(units, executor.batch)):
            yield Decisions(self.plugins, self.number, self.part, self.labels, self.seed, batch)
