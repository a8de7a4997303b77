"""A run's SQLite store. Each result is written once, in a transaction, under a unique key."""

import contextlib
import datetime
import json
import platform
import sqlite3
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import filelock
import pandas as pd

from mcts_purex import __version__, machine
from mcts_purex.errors import InputError, RunError

FORMAT = 1
FILE = "run.sqlite"
SCHEMA = f"""
BEGIN;
CREATE TABLE notes (key TEXT PRIMARY KEY, value TEXT);
CREATE TABLE pins (key TEXT PRIMARY KEY, value TEXT);
CREATE TABLE sittings (started TEXT, version TEXT, hardware TEXT, settings TEXT);
CREATE TABLE positions (
    suite INTEGER, position INTEGER, text TEXT, source TEXT, move_values TEXT,
    PRIMARY KEY (suite, position));
CREATE TABLE decisions (
    suite INTEGER, position INTEGER, repeat INTEGER, strategy INTEGER, budget TEXT,
    move TEXT, regret REAL, error REAL, cumulative REAL, pulls REAL, seconds REAL,
    best REAL, second REAL, third REAL,
    PRIMARY KEY (suite, position, repeat, strategy, budget)) WITHOUT ROWID;
CREATE TABLE openings (pair INTEGER PRIMARY KEY, text TEXT, identity TEXT UNIQUE);
CREATE TABLE pairs (
    pair INTEGER, a TEXT, b TEXT, points INTEGER, wins INTEGER, losses INTEGER,
    a_forfeits INTEGER, b_forfeits INTEGER, digest TEXT, games TEXT,
    UNIQUE (a, b, pair));
PRAGMA user_version = {FORMAT};
COMMIT;
"""


class Store:
    def __init__(self, folder: Path, database: sqlite3.Connection) -> None:
        self.folder, self.database = folder, database

    def insert(self, table: str, rows: Sequence[Sequence[Any]]) -> None:
        if rows:
            with self.database:
                marks = ",".join("?" * len(rows[0]))
                self.database.executemany(f"INSERT OR IGNORE INTO {table} VALUES ({marks})", rows)

    def rows(self, query: str, *parameters: Any) -> Iterable[Any]:
        return self.database.execute(query, parameters)

    def frame(self, query: str, *parameters: Any) -> pd.DataFrame:
        return pd.read_sql(query, self.database, params=parameters)

    def note(self, key: str, default: Any = None) -> Any:
        found = list(self.rows("SELECT value FROM notes WHERE key = ?", key))
        return json.loads(found[0][0]) if found else default

    def write_notes(self, **notes: Any) -> None:
        with self.database:
            encoded = [(key, json.dumps(value)) for key, value in notes.items()]
            self.database.executemany("INSERT OR REPLACE INTO notes VALUES (?, ?)", encoded)

    def pin(self, pins: Mapping[str, Any]) -> None:
        """Record what the results depend on, or refuse if they were made under something else."""
        if not list(self.rows("SELECT 1 FROM decisions UNION ALL SELECT 1 FROM pairs LIMIT 1")):
            with self.database:  # nothing to mix with, so a false start leaves no trace
                for table in ("pins", "notes", "positions", "openings"):
                    self.database.execute(f"DELETE FROM {table}")
        stored = dict(self.rows("SELECT key, value FROM pins"))
        encoded = {key: json.dumps(value, sort_keys=True) for key, value in pins.items()}
        for key, value in encoded.items():
            if stored.get(key, value) != value:
                raise InputError(
                    f"{self.folder} holds results made with a different {key}: {stored[key]} then, "
                    f"{value} now. They cannot be mixed; choose another output folder"
                )
        self.insert("pins", list(encoded.items()))

    def sit(self, settings: str) -> None:
        hardware = f"{machine.processor()}, {machine.cores()} cores, {platform.platform()}"
        now = datetime.datetime.now(datetime.UTC).isoformat(timespec="seconds")
        self.insert("sittings", [(now, __version__, hardware, settings)])


@contextlib.contextmanager
def open_store(folder: Path, create: bool = False) -> Iterator[Store]:
    """With `create`, as the run's one writer; otherwise a snapshot of it."""
    path = folder / FILE
    if not create and not path.exists():
        raise InputError(f"{folder} holds no run: it has no {FILE}")
    with contextlib.ExitStack() as stack:
        try:
            if create:
                folder.mkdir(parents=True, exist_ok=True)
                stack.enter_context(filelock.FileLock(folder / "run.lock", timeout=0))
        except filelock.Timeout:
            raise InputError(f"another run is writing to {folder}") from None
        except OSError as error:
            raise InputError(f"cannot write to {folder}: {error.strerror}") from None
        try:
            database = stack.enter_context(contextlib.closing(sqlite3.connect(path)))
            _prepare(database, path, create)
            yield Store(folder, database)
        except (sqlite3.OperationalError, OSError) as error:
            raise RunError(
                f"cannot write to {folder}: {error}. What was stored is safe; "
                "the same command resumes the run"
            ) from None
        except sqlite3.DatabaseError as error:
            raise InputError(f"{path} is damaged, or is not a run: {error}") from None


def _prepare(database: sqlite3.Connection, path: Path, create: bool) -> None:
    (version,), tables = (
        database.execute("PRAGMA user_version").fetchone(),
        database.execute("SELECT name FROM sqlite_master").fetchall(),
    )
    if create and not tables:
        database.execute("PRAGMA journal_mode = WAL")
        database.executescript(SCHEMA)
    elif version > FORMAT:
        raise InputError(f"{path} has format {version}; upgrade mcts-purex to open it")
    elif version != FORMAT:
        raise InputError(f"{path} is not a run")
    database.execute("PRAGMA synchronous = NORMAL" if create else "BEGIN")
