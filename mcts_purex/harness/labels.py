"""Labelling positions with an oracle, on the workers, through a cache."""

import contextlib
import json
import os
import sqlite3
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import platformdirs

from mcts_purex import __version__
from mcts_purex.games import load_game
from mcts_purex.harness.executor import Executor
from mcts_purex.harness.settings import Progress
from mcts_purex.harness.worker import kept
from mcts_purex.oracles import OracleSettings
from mcts_purex.oracles.oracle import Unknown
from mcts_purex.plugins import Plugin

Label = dict[str, float] | str  # the value of each move, or why there is none


@dataclass(frozen=True)
class Labelling:
    plugins: tuple[Plugin, ...]
    game: str
    oracle: OracleSettings
    texts: Sequence[str]

    def run(self) -> list[Label]:
        game = load_game(self.game)
        oracle, labels = (
            kept((self.game, self.oracle), lambda: self.oracle.open(game)),
            list[Label](),
        )
        for text in self.texts:
            try:
                labels.append("the game is over" if game.over(text) else oracle.values(text))
            except Unknown as reason:
                labels.append(str(reason))
        return labels

    def __str__(self) -> str:
        return f"labelling {self.texts[0]!r} and {len(self.texts) - 1} more"


class Labeller:
    def __init__(self, game: str, oracle: OracleSettings, plugins: tuple[Plugin, ...]) -> None:
        self.game, self.oracle, self.plugins = game, oracle, plugins
        with contextlib.closing(oracle.open(load_game(game))) as opened:
            self.description, self.approximate = opened.description, opened.approximate
        self.key = json.dumps([__version__, game, self.description, *(p.digest for p in plugins)])

    def label(
        self, texts: Sequence[str], executor: Executor, progress: Progress
    ) -> dict[str, Label]:
        """Only values are cached: more tables or more effort may settle what was unknown."""
        folder = Path(platformdirs.user_cache_dir("mcts-purex", ensure_exists=True))
        path = os.environ.get("MCTS_PUREX_LABELS") or folder / "labels.sqlite"
        with contextlib.closing(sqlite3.connect(path, timeout=60)) as cache:
            cache.execute(
                "CREATE TABLE IF NOT EXISTS labels (oracle, text, label, UNIQUE (oracle, text))"
            )
            query = "SELECT label FROM labels WHERE oracle = ? AND text = ?"
            found = ((text, cache.execute(query, (self.key, text)).fetchone()) for text in texts)
            labels: dict[str, Label] = {text: json.loads(row[0]) for text, row in found if row}
            for task, results in executor.map(
                self._tasks([t for t in texts if t not in labels], executor)
            ):
                labels.update(fresh := list(zip(task.texts, results, strict=True)))
                rows = [(self.key, text, json.dumps(v)) for text, v in fresh if isinstance(v, dict)]
                with cache:
                    cache.executemany("INSERT OR REPLACE INTO labels VALUES (?, ?, ?)", rows)
                progress(len(labels) / len(texts))
        return labels

    def _tasks(self, texts: list[str], executor: Executor) -> Iterator[Labelling]:
        start = 0
        while batch := texts[start : start + executor.batch]:
            start += len(batch)
            yield Labelling(self.plugins, self.game, self.oracle, batch)
