"""Short digests of what results depend on, to be pinned in the store."""

import hashlib
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from mcts_purex import machine
from mcts_purex.bandit.rules import Rule
from mcts_purex.compiled.jit import SOURCES, is_ours
from mcts_purex.errors import InputError
from mcts_purex.games.chess.networks import WEIGHTS
from mcts_purex.plugins import Plugin


def digest(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:16]


def file_digest(path: str | Path) -> str:
    with Path(path).open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()[:16]


def common_pins(
    kind: str, seed: int, plugins: Sequence[Plugin], timed_here: bool
) -> dict[str, Any]:
    """`timed_here` says that this machine's speed is part of the results."""
    return {
        "kind of run": kind,
        "seed": seed,
        "version of the search": digest(SOURCES, file_digest(WEIGHTS)),
        **{f"plug-in {plugin.name}": plugin.digest for plugin in plugins},
        **({"processor": machine.processor()} if timed_here else {}),
    }


def origin(rule: Rule, plugins: Sequence[Plugin]) -> str:
    """Where a rule's code comes from. Workers get only what the run's plug-ins define."""
    home = rule.compiled.__module__
    if not is_ours(rule.compiled) and home not in [f"plugin_{plugin.digest}" for plugin in plugins]:
        raise InputError(
            f"workers cannot see the rule {rule.name}; put it in a file named in plugins"
        )
    return str(home)
