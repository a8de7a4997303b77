"""Running a study: gather the suites, find what the store lacks, and have workers do that."""

import itertools
import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from mcts_purex.bandit.bernoulli import check_means
from mcts_purex.bandit.budget import Budget
from mcts_purex.bandit.strategy import Strategy
from mcts_purex.errors import InputError
from mcts_purex.games import load_game
from mcts_purex.harness import fingerprint, settings, suites
from mcts_purex.harness.executor import Executor
from mcts_purex.harness.labels import Labeller
from mcts_purex.harness.settings import Progress
from mcts_purex.harness.store import Store, open_store
from mcts_purex.harness.study.report import write_report
from mcts_purex.harness.study.settings import Part, Study
from mcts_purex.harness.study.tasks import Decisions, Unit, searcher_for, trial_groups
from mcts_purex.plugins import Plugin, load_plugins
from mcts_purex.specs import sweep, within

BUILT_IN = Path(__file__).with_name("built-in.toml")
DEFAULT_SUITES = {"chess": "chess-middlegames", "connect4": "connect4", "go": "go-endings"}
GENERATED = 200  # positions, for a game that has no shipped suite
MAX_DECISIONS, DECISION_BYTES = 100_000_000, 400


class Plan:
    """One part of a study, checked and with its positions labelled."""

    def __init__(self, part: Part, seed: int, plugins: tuple[Plugin, ...]) -> None:
        self.seed, self.plugins = seed, plugins
        parsed = [Strategy.parse(text) for text in sweep(part.strategies)]
        self.strategies = {str(strategy): strategy for strategy in reversed(parsed)}
        self.strategies = {str(strategy): self.strategies[str(strategy)] for strategy in parsed}
        self.budgets = [str(budget) for budget in dict.fromkeys(part.budgets)]
        self.timed = any(Budget.parse(budget).seconds for budget in self.budgets)
        if part.baseline and str(Strategy.parse(part.baseline)) not in self.strategies:
            raise InputError(f"the baseline {part.baseline} is not among the strategies")
        self.origins = {}
        for strategy in parsed:
            for choice in (strategy.allocation, strategy.recommendation):
                choice.bound  # noqa: B018  (compiles it, or says why not)
                self.origins[f"rule {choice.rule.name}"] = fingerprint.origin(choice.rule, plugins)
        self.part = part

    def gather(self, executor: Executor, progress: Progress) -> None:
        part = self.part
        if part.means is not None:
            check_means(part.means)
            groups = [f"{group.start} {group.stop}" for group in trial_groups(part.trials)]
            positions = [suites.Labelled(position=text, source=text, values={}) for text in groups]
            self.suite = suites.Suite(
                game="bandit",
                oracle="exact: the means are known",
                approximate=False,
                positions=positions,
            )
            title, self.pins = (
                f"{len(part.means)} Bernoulli arms",
                {"means": part.means, "trials": part.trials},
            )
        else:
            title, origin, self.suite = self._positions(executor, progress)
            part = part.model_copy(update={"game": self.suite.game})
            searcher = searcher_for(part)  # also fills the disk cache for the workers
            self.pins = {
                "game": self.suite.game,
                "positions file": origin,
                "oracle": self.suite.oracle,
                "evaluator": searcher.evaluator,
                "set of tunables": searcher.tunables,
                "hash": part.hash,
                "proving switch": part.proving,
            }
        self.part = part.model_copy(update={"title": part.title or title})
        if not self.suite.positions:
            raise InputError(
                f"{self.part.title} has no position to study: {suites.losses(self.suite)}"
            )

    def _positions(self, executor: Executor, progress: Progress) -> tuple[str, str, suites.Suite]:
        """A title, a fingerprint of where the positions come from, and the suite."""
        part, spec = self.part, self.part.game or "chess"
        if name := part.positions or DEFAULT_SUITES.get(spec):
            path = suites.shipped_suites().get(name, Path(name))
            if not path.exists():
                shipped = ", ".join(suites.shipped_suites())
                raise InputError(f"{name} is neither a file nor a shipped suite ({shipped})")
            if path.suffix.lower() == ".jsonl":
                suite = suites.read_suite(path, part.count)
                if part.game and part.game not in (suite.game, load_game(suite.game).name):
                    raise InputError(f"{name} is a suite of {suite.game}, not of {part.game}")
                return path.stem, fingerprint.file_digest(path), suite
            candidates = list(suites.from_file(load_game(spec), path))
            title, origin, count = (
                path.stem,
                fingerprint.digest([c[0] for c in candidates]),
                part.count,
            )
        else:
            title, origin, count = spec, "generated", part.count or GENERATED
        source = candidates if name else suites.generated(load_game(spec), self.seed)
        labeller = Labeller(spec, part.oracle, self.plugins)
        return title, origin, suites.build_suite(labeller, source, count, executor, progress)

    @property
    def size(self) -> int:
        return (
            len(self.suite.positions) * self.part.repeats * len(self.strategies) * len(self.budgets)
        )

    def enrol(self, store: Store) -> None:
        """Give the suite and its strategies their numbers in the store."""
        labels, described = store.note("strategies", {}), store.note("suites", {})
        labels |= {full: strategy.label for full, strategy in self.strategies.items()}
        classical = str(Strategy.parse("uct"))
        baseline = described.get(self.part.title, {}).get("baseline")
        baseline = baseline or (
            classical if classical in self.strategies else next(iter(self.strategies))
        )
        described[self.part.title] = self.suite.model_dump(exclude={"positions"}) | {
            "means": self.part.means,
            "baseline": str(Strategy.parse(self.part.baseline)) if self.part.baseline else baseline,
            "search": f"{self.pins.get('evaluator')} evaluator, "
            f"proving {'on' if self.part.proving else 'off'}",
        }
        parameters = {
            full: {
                "rule": s.allocation.rule.name,
                "by": s.recommendation.rule.name,
                **s.allocation.values,
            }
            for full, s in self.strategies.items()
        }
        store.write_notes(
            strategies=labels,
            suites=described,
            parameters=store.note("parameters", {}) | parameters,
        )
        self.number = list(described).index(self.part.title)
        self.labels = {list(labels).index(full): labels[full] for full in self.strategies}
        rows = enumerate(self.suite.positions)
        store.insert(
            "positions",
            [(self.number, k, p.position, p.source, json.dumps(p.values)) for k, p in rows],
        )

    def missing(self, store: Store, remote: bool) -> Iterator[Unit]:
        query = (
            "SELECT strategy, budget FROM decisions WHERE suite = ? AND position = ? AND repeat = ?"
        )
        cells = tuple(itertools.product(self.labels, self.budgets))
        for repeat in range(self.part.repeats):
            for k, labelled in enumerate(self.suite.positions):
                stored = set(store.rows(query, self.number, k, repeat))
                lacking = tuple(cell for cell in cells if cell not in stored) if stored else cells
                if remote and all(
                    any(b.endswith("s") for _, b in some) for some in (stored, lacking)
                ):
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


def study(
    file: str | Path | None = None,
    *,
    out: str | Path,
    workers: int | None = None,
    scheduler: str | None = None,
    progress: Progress = lambda share: None,
    **overrides: Any,
) -> list[dict[str, Any]]:
    """Run or resume a study, write its report to `out`, and return a row per strategy and budget.

    `overrides` are keys of the TOML file. With nothing to search, the built-in study runs.
    """
    if not file and not any(overrides.get(key) for key in ("game", "positions", "means", "suites")):
        file = BUILT_IN
    config = settings.read(Study, file, overrides)
    forced = {
        key: getattr(config, key)
        for key in Part.model_fields
        if overrides.get(key) not in (None, (), [])
    }
    plugins = load_plugins(config.plugins)
    plans = [Plan(part.model_copy(update=forced), config.seed, plugins) for part in config.parts()]
    with Executor(workers, scheduler) as executor, open_store(Path(out), create=True) as store:
        executor.require(hash_mb := max(plan.part.hash for plan in plans))
        for plan in plans:
            plan.gather(executor, progress)
        if len({plan.part.title for plan in plans}) < len(plans):
            raise InputError("two suites have the same title; give each its own")
        within(
            "the number of decisions", total := sum(plan.size for plan in plans), 1, MAX_DECISIONS
        )
        executor.require(hash_mb, total * DECISION_BYTES >> 20)
        timed_here = any(plan.timed for plan in plans) and not scheduler
        pins = fingerprint.common_pins("study", config.seed, plugins, timed_here)
        for plan in plans:
            pins |= plan.origins | {
                f"{key} for {plan.part.title}": pin for key, pin in plan.pins.items()
            }
        store.pin(pins)
        store.sit(config.model_dump_json())
        store.write_notes(kind="study", name=config.name)
        for plan in plans:
            plan.enrol(store)
        done = total - sum(
            len(unit.cells) for plan in plans for unit in plan.missing(store, executor.remote)
        )
        for plan in plans:
            for _, rows in executor.map(plan.tasks(store, executor)):
                store.insert("decisions", rows)
                progress((done := done + len(rows)) / total)
        return write_report(store)
