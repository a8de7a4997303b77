"""What this process may use."""

import os
import platform
import re
import shutil
from pathlib import Path

import loky
import psutil

from mcts_purex.errors import InputError


def cores() -> int:
    """Heeds CPU affinity and a container's quota."""
    return int(loky.cpu_count())


def free_megabytes() -> int:
    free, limit = psutil.virtual_memory().available, Path("/sys/fs/cgroup/memory.max")
    if limit.exists() and (text := limit.read_text().strip()).isdecimal():
        free = min(free, int(text))
    return int(free) >> 20


def processor() -> str:
    info = Path("/proc/cpuinfo")
    named = re.search(r"model name\s*: (.*)", info.read_text()) if info.exists() else None
    return named[1] if named else platform.processor() or platform.machine()


def find_program(name: str) -> str:
    """On the PATH, or where Debian puts games."""
    found = shutil.which(name, path=os.pathsep.join([os.environ.get("PATH", ""), "/usr/games"]))
    if not found:
        raise InputError(f"cannot find the program {name!r}")
    return str(Path(found).absolute())
