"""Distils the Go network from one of KataGo's."""

from importlib.util import find_spec

from mcts_purex.errors import InputError

if not find_spec("torch"):
    raise InputError("Go's training data and networks need: pip install 'mcts-purex[train]'")
