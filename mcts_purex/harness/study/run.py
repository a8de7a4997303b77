"""Running a study: gather the suites, find what the store lacks, and have workers do that."""

from pathlib import Path
from typing import Any

from mcts_purex.errors import InputError
from mcts_purex.harness import fingerprint, settings
from mcts_purex.harness.executor import Executor
from mcts_purex.harness.settings import Progress
from mcts_purex.harness.store import open_store
from mcts_purex.harness.study.material import gather
from mcts_purex.harness.study.plan import Plan
from mcts_purex.harness.study.report import write_report
from mcts_purex.harness.study.settings import Part, Study
from mcts_purex.plugins import load_plugins
from mcts_purex.specs import within

BUILT_IN = Path(__file__).with_name("built-in.toml")
MAX_DECISIONS, DECISION_BYTES = 100_000_000, 400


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
    given = {key for key, value in overrides.items() if value not in (None, (), [])}
    if not file and not given & {"game", "positions", "means", "suites"}:
        file = BUILT_IN
    config = settings.read(Study, file, overrides)
    forced = {key: getattr(config, key) for key in given & set(Part.model_fields)}
    plugins = load_plugins(config.plugins)
    plans = [Plan(part.model_copy(update=forced), config.seed, plugins) for part in config.parts()]

    with Executor(workers, scheduler) as executor, open_store(Path(out), create=True) as store:
        executor.require(hash_mb := max(plan.part.hash for plan in plans))
        timed_here = any(plan.timed for plan in plans) and not scheduler
        pins = fingerprint.common_pins("study", config.seed, plugins, timed_here)
        for plan in plans:
            plan.adopt(gather(plan.part, config.seed, plugins, executor, progress))
            pins |= plan.pins
        if len({plan.part.title for plan in plans}) < len(plans):
            raise InputError("two suites have the same title; give each its own")
        total = sum(plan.size for plan in plans)
        within("the number of decisions", total, 1, MAX_DECISIONS)
        executor.require(hash_mb, total * DECISION_BYTES >> 20)

        store.pin(pins)
        for plan in plans:
            plan.enrol(store)
        store.sit(config.model_dump_json())
        store.write_notes(kind="study", name=config.name)
        lacking = (unit for plan in plans for unit in plan.missing(store, executor.remote))
        done = total - sum(len(unit.cells) for unit in lacking)
        for plan in plans:
            for _, rows in executor.map(plan.tasks(store, executor)):
                store.insert("decisions", rows)
                progress((done := done + len(rows)) / total)
        return write_report(store)
