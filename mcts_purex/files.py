"""Reading the text files that users bring."""

import io
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from mcts_purex.errors import InputError

MAX_BYTES = 2**29


@dataclass
class Entry:
    """A position in a file. Checking it is the slow part of reading, so that waits for `text`."""

    line: int
    normalise: Callable[[], str]
    written: str = ""  # if it takes one line

    @cached_property
    def text(self) -> str:
        return self.normalise()


@contextmanager
def located(path: Path, number: int, unit: str = "line") -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(f"{path}, {unit} {number}: {error}") from None


def read_bytes(path: Path) -> bytes:
    try:
        if path.stat().st_size > MAX_BYTES:
            raise InputError(f"{path} is larger than {MAX_BYTES >> 20} MB")
        return path.read_bytes()
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from None


def read_text(path: Path, errors: str = "strict") -> str:
    """UTF-8, with or without a byte-order mark, and with any line ending."""
    try:
        text = io.TextIOWrapper(io.BytesIO(read_bytes(path)), "utf-8-sig", errors).read()
    except UnicodeDecodeError:
        text = "\0"
    if "\0" in text:
        raise InputError(f"{path} is not UTF-8 text; unpack it, or save it as UTF-8")
    return text


def numbered_lines(path: Path) -> Iterator[tuple[int, str]]:
    """All but blank lines and `#` comments. Notation is ASCII, so other bytes can only be notes."""
    for number, line in enumerate(read_text(path, "replace").split("\n"), 1):
        line = line.replace("\ufeff", "").strip(" \t\xa0\x1a")  # files are often concatenated
        if line and not line.startswith("#"):
            yield number, line
