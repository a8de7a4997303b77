"""The games: rules, evaluators and notation. The built-in ones are imported when first named."""

import importlib
import inspect

from mcts_purex.errors import look_up
from mcts_purex.games.game import GAMES, Game
from mcts_purex.specs import parse_spec

BUILT_IN = ("chess", "connect4", "go", "tree")


def load_game(spec: str) -> Game:
    """The game named by `NAME[:key=value,...]`, as in `go:size=13`."""
    name, options = parse_spec(spec)
    if name in BUILT_IN:
        importlib.import_module(f"mcts_purex.games.{name}")
    look_up("game", name, dict.fromkeys([*BUILT_IN, *GAMES]))
    for key in options:
        look_up(f"{name} option", key, inspect.signature(GAMES[name]).parameters)
    return GAMES[name](**options)
