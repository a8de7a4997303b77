"""What this process may use."""

import platform
import re
from pathlib import Path

import loky
import psutil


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
