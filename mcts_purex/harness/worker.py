"""What runs in a worker: staying tied to the parent, and keeping costly things between tasks."""

import contextlib
import gc
import os
import signal
import threading
import time
from collections.abc import Callable, Hashable
from typing import Any, Protocol, TypeVar

import psutil

from mcts_purex.defaults import GC_THRESHOLD
from mcts_purex.plugins import Plugin
from mcts_purex.protocols.pipe import kill_tree

T = TypeVar("T")
IDLE = 5.0  # seconds after which a worker lets go of its engines; a cluster's outlives the run


class Task(Protocol):
    @property
    def plugins(self) -> tuple[Plugin, ...]: ...

    def run(self) -> Any: ...


def attach(parent: int) -> None:
    """Lead a process group, so that the parent can end this worker's engines even if the worker
    is gone; and end them here if the parent goes first."""
    gc.set_threshold(GC_THRESHOLD)
    if os.name == "posix":
        os.setpgrp()
    signal.signal(signal.SIGINT, signal.SIG_IGN)

    def watch(process: psutil.Process) -> None:
        with contextlib.suppress(psutil.Error):
            while process.is_running() and process.status() != psutil.STATUS_ZOMBIE:
                time.sleep(0.2)
        kill_tree(psutil.Process(), itself=False)
        os._exit(1)

    threading.Thread(target=watch, args=(psutil.Process(parent),), daemon=True).start()


class Shelf:
    """One thread's searchers, engines and oracles."""

    def __init__(self) -> None:
        self.things: dict[Hashable, Any] = {}
        self.lock, self.timer = threading.Lock(), threading.Timer(0, self.clear)
        self.plugins: tuple[Plugin, ...] = ()

    def clear(self) -> None:
        with self.lock:
            while self.things:
                getattr(self.things.popitem()[1], "close", lambda: None)()


_local = threading.local()


def kept(key: Hashable, make: Callable[[], T], most: int = 8) -> T:
    """What `make` returned for this key before, if it is among the `most` last used."""
    things = _local.shelf.things
    if key in things:
        things[key] = things.pop(key)
        return things[key]
    while len(things) >= most:
        getattr(things.pop(next(iter(things))), "close", lambda: None)()
    things[key] = make()
    gc.freeze()  # or a full collection of Numba's objects could come on a clock
    return things[key]


def perform(task: Task) -> tuple[Any, float]:
    """The task's result, and the seconds that it took."""
    shelf = vars(_local).setdefault("shelf", Shelf())
    shelf.timer.cancel()
    if shelf.plugins != task.plugins:
        shelf.clear()
    for plugin in task.plugins:
        plugin.run()
    shelf.plugins, start = task.plugins, time.perf_counter()
    try:
        with shelf.lock:
            return task.run(), time.perf_counter() - start
    finally:
        shelf.timer = threading.Timer(IDLE, shelf.clear)
        shelf.timer.daemon = True
        shelf.timer.start()
