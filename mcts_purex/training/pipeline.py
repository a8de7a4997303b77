"""The two commands of training: generate labelled games, then make networks from them."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, as_completed
from pathlib import Path

import loky
import numpy as np

from mcts_purex.errors import InputError
from mcts_purex.machine import find_program
from mcts_purex.training import dataset, selfplay
from mcts_purex.training.fit import Model

Progress = Callable[[float], None]


def generate(
    folder: Path,
    positions: int,
    engine: str,
    depth: int,
    seed: int,
    workers: int,
    progress: Progress,
) -> None:
    """Write the shards that `folder` still lacks."""
    engine = find_program(engine)
    folder.mkdir(parents=True, exist_ok=True)
    paths, pool = selfplay.missing_shards(folder, positions), loky.ProcessPoolExecutor(workers)
    try:
        futures = [pool.submit(selfplay.write_shard, path, engine, depth, seed) for path in paths]
        for done, future in enumerate(as_completed(futures), 1):
            future.result()
            progress(done / len(paths))
    finally:
        pool.shutdown(kill_workers=True)


def train(
    folder: Path, out: Path, value_epochs: int, policy_epochs: int, seed: int, progress: Progress
) -> dict[str, dict[str, float]]:
    """Train both networks side by side, check their quantised forms, and save those to `out`."""
    if out.exists() or not out.parent.is_dir():
        raise InputError(f"{out} must be a new file in an existing folder")
    training, held_out = dataset.load(folder).split()
    value, policy = Model("value", seed), Model("policy", seed)
    with ThreadPoolExecutor() as pool:
        beside = pool.submit(policy.fit, training, policy_epochs, lambda share: None)
        value.fit(training, value_epochs, progress)
        beside.result()
    checks = {model.name: model.check(held_out) for model in (value, policy)}
    with out.open("wb") as file:
        np.savez_compressed(file, allow_pickle=False, **value.quantise(), **policy.quantise())
    return checks
