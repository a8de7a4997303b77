"""The UCI engine. This module only reads commands, so `uci` is answered before Numba loads."""

import contextlib
import gc
import io
import sys
import threading
from collections.abc import Callable, Iterable
from functools import cached_property
from typing import TYPE_CHECKING

from mcts_purex import __version__
from mcts_purex.defaults import GC_THRESHOLD
from mcts_purex.errors import InputError
from mcts_purex.protocols.uci.options import OPTIONS, read_option

if TYPE_CHECKING:
    from mcts_purex.protocols.uci.engine import Engine

COMMANDS = ("uci", "isready", "setoption", "ucinewgame", "position", "go", "stop", "ponderhit")
IGNORED = ("debug", "register")
LAST_WORD = 1.0  # seconds that a search with limits may still take at the end of input


class Session:
    def __init__(self, write: Callable[[str], object]) -> None:
        self.write, self.writing = write, threading.Lock()

    def say(self, line: str) -> None:
        with self.writing, contextlib.suppress(OSError):  # the GUI may have gone
            self.write(" ".join(line.split()))

    @cached_property
    def engine(self) -> "Engine":
        from mcts_purex.protocols.uci.engine import Engine

        return Engine(self.say)

    def run(self, lines: Iterable[str]) -> None:
        patience = LAST_WORD
        for line in lines:
            words = line.split()
            # The protocol asks that unknown words be skipped, and the rest of the line be read.
            command = next((word for word in words if word in (*COMMANDS, *IGNORED, "quit")), None)
            if command == "quit":
                patience = 0
                break
            try:
                if command in COMMANDS:
                    self.obey(command, line.partition(command)[2].strip())
                elif words and not command:
                    raise InputError(f"unknown command {words[0][:40]!r}")
            except InputError as error:
                self.say(f"info string error: {error}")
        if "engine" in vars(self):
            self.engine.finish(patience)

    def obey(self, command: str, rest: str) -> None:
        match command:
            case "uci":
                self.say(f"id name mcts-purex {__version__}")
                self.say("id author the mcts-purex developers")
                for option in OPTIONS.values():
                    self.say(str(option))
                self.say("uciok")
            case "isready":
                self.engine  # noqa: B018  (loads and compiles it)
                self.say("readyok")
            case "setoption":
                self.engine.set_option(*read_option(rest))
            case "ucinewgame":
                self.engine.new_game()
            case "position":
                self.engine.set_position(rest)
            case "go":
                self.engine.go(rest.split())
            case "stop":
                self.engine.stop()
            case "ponderhit":
                self.engine.ponderhit()


def uci() -> None:
    """Speak UCI on standard input and output."""
    gc.set_threshold(GC_THRESHOLD)
    lines = io.TextIOWrapper(sys.stdin.buffer, encoding="utf-8-sig", errors="replace")
    with open(sys.stdout.fileno(), "wb", buffering=0, closefd=False) as replies:
        Session(lambda line: replies.write(f"{line}\n".encode())).run(lines)
