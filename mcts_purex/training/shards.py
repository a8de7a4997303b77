"""A folder of training data: its settings, and numbered shards of games.

A shard depends only on the settings and its number, and appears whole or not at all, so generation
resumes wherever it was stopped.
"""

import hashlib
import io
import json
import os
import random
import zlib
from collections.abc import Callable, Mapping
from concurrent.futures import as_completed
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from zipfile import BadZipFile

import loky
import numpy as np

from mcts_purex.compiled.struct import Array
from mcts_purex.errors import InputError, RunError

SETTINGS = "selfplay.json"
FORMAT = 2  # rises whenever the same settings would give other shards
SHARDS = "[0-9]" * 5 + "*.np[yz]"  # version 0.2.0 wrote .npy, and no settings


@dataclass(frozen=True)
class Recipe:
    settings: Mapping[str, Any]  # all that `play` depends on
    positions: int  # in a shard, at least
    play: Callable[[random.Random], Mapping[str, Array]]  # makes a shard's arrays


def digest(path: str | Path) -> str:
    """Identifies a teacher, wherever it is kept and whatever it is called."""
    try:
        with Path(path).open("rb") as file:
            return f"sha256 {hashlib.file_digest(file, 'sha256').hexdigest()[:16]}"
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from None


def _write_whole(path: Path, content: bytes) -> None:
    partial = path.with_suffix(f".{os.getpid()}.partial")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with partial.open("wb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        partial.replace(path)
    except OSError as error:
        raise RunError(f"cannot write {path}: {error.strerror}") from None


def _check(folder: Path, wanted: Mapping[str, Any]) -> None:
    if not (folder / SETTINGS).exists():
        raise InputError(
            f"{folder} has shards but no {SETTINGS}, as version 0.2.0 left them; "
            "run selfplay with a new folder"
        )
    try:
        stored = dict(json.loads((folder / SETTINGS).read_bytes()))
    except OSError, TypeError, ValueError:
        raise InputError(f"{folder / SETTINGS} is damaged") from None
    for key, value in {"format": FORMAT, **wanted}.items():
        if stored.get(key) != value:
            raise InputError(f"{folder} holds games with {key} {stored.get(key)}, not {value}")


def stored(folder: Path, game: str) -> list[Path]:
    """The shards of a folder, which must be of `game`."""
    if not (paths := sorted(folder.glob(SHARDS))):
        raise InputError(f"{folder} holds no training shards")
    _check(folder, {"game": game})
    return paths


def read(path: Path, *names: str) -> list[Array]:
    try:
        with np.load(path) as shard:
            return [shard[name] for name in names]
    except BadZipFile, EOFError, KeyError, OSError, ValueError, zlib.error:
        raise InputError(f"{path} is damaged; delete it, and it will be written again") from None


def write_shard(path: Path, recipe: Recipe, seed: int) -> None:
    arrays, content = recipe.play(random.Random(f"{seed}/{path.stem}")), io.BytesIO()
    np.savez_compressed(content, allow_pickle=False, **arrays)
    _write_whole(path, content.getvalue())


def claim(folder: Path, recipe: Recipe, seed: int, positions: int) -> list[Path]:
    """The shards that `folder` lacks. Refuses one that was begun with other settings."""
    settings = {"format": FORMAT, **recipe.settings, "seed": seed, "shard": recipe.positions}
    if (folder / SETTINGS).exists() or any(folder.glob(SHARDS)):
        _check(folder, settings)
    else:
        _write_whole(folder / SETTINGS, json.dumps(settings).encode())
    paths = (folder / f"{n:05}.npz" for n in range(-(-positions // recipe.positions)))
    return [path for path in paths if not path.exists()]


def generate(
    folder: Path,
    recipe: Recipe,
    seed: int,
    positions: int,
    workers: int,
    progress: Callable[[float], None],
) -> None:
    write_all(
        dict.fromkeys(claim(folder, recipe, seed, positions), recipe), seed, workers, progress
    )


def write_all(
    paths: Mapping[Path, Recipe], seed: int, workers: int, progress: Callable[[float], None]
) -> None:
    pool = loky.ProcessPoolExecutor(workers)
    try:
        futures = [pool.submit(write_shard, path, recipe, seed) for path, recipe in paths.items()]
        for done, future in enumerate(as_completed(futures), 1):
            future.result()
            progress(done / len(paths))
    finally:
        pool.shutdown(kill_workers=True)
