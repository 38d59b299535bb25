"""The state file: one SQLite connection, with one transaction from each commit to the next."""

import os
import sqlite3
import uuid
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from fleetstream.datadir.directory import STATE_FILE, UNFINISHED_FILE, create_private
from streams.errors import Unavailable
from tables.migration import refuse_later

# Of the directory and this schema. Each agent's state and the history have their own.
FORMAT = 1
_APPLICATION_ID = int.from_bytes(b"Flst")
_JOURNAL_BYTES = 8 * 2**20
_SCHEMA = f"""
PRAGMA auto_vacuum = FULL;
PRAGMA application_id = {_APPLICATION_ID};
PRAGMA user_version = {FORMAT};
CREATE TABLE state (agent TEXT, key BLOB, value BLOB, checksum INTEGER, PRIMARY KEY (agent, key));
CREATE TABLE outputs (
    offset INTEGER PRIMARY KEY AUTOINCREMENT,
    topic TEXT, key BLOB, value BLOB, headers BLOB, end_bytes INTEGER
);
CREATE INDEX outputs_in_order ON outputs (topic, offset);
CREATE INDEX outputs_by_key ON outputs (topic, key);
CREATE TABLE notes (scope TEXT, key TEXT, value, PRIMARY KEY (scope, key));
CREATE TABLE replayed (number INTEGER PRIMARY KEY, digest BLOB UNIQUE, source TEXT, time_s REAL);
"""
_DAMAGE = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)
_PRIMARY_CODE = 0xFF


class Database:
    """Every failure is an `OSError`, which no rule takes for bad input. After one, all use fails,
    so that half a step is never committed."""

    def __init__(self, directory: Path, descriptor: int) -> None:
        self.file = directory / STATE_FILE
        self._failure: str | None = None
        with self.guarded():
            if not self.file.exists():
                _create(directory)
                os.fsync(descriptor)
            self._connection = sqlite3.connect(self.file, timeout=0)
        try:
            self._open()
        except BaseException:
            self.close()
            raise

    def _open(self) -> None:
        # No shared memory, whose pages a full disk would answer with SIGBUS.
        self.run("PRAGMA locking_mode = EXCLUSIVE")
        if not self.file.stat().st_size:
            raise damaged(self.file, "it is empty")
        if self.one("PRAGMA application_id") != _APPLICATION_ID:
            raise Unavailable(f"{self.file} is not Fleetstream's: choose another data directory")
        refuse_later(self.one("PRAGMA user_version"), FORMAT, str(self.file.parent))
        if (verdict := self.one("PRAGMA quick_check(1)")) != "ok":
            raise damaged(self.file, verdict.splitlines()[-1])
        self.run("PRAGMA journal_mode = WAL")
        # Or a power cut could take back what the history and the sinks already have.
        self.run("PRAGMA synchronous = FULL")
        self.run(f"PRAGMA journal_size_limit = {_JOURNAL_BYTES}")

    def run(self, statement: str, *values: object) -> list[Any]:
        with self.guarded():
            return self._connection.execute(statement, values).fetchall()

    def one(self, statement: str, *values: object) -> Any:
        """The first value of the first row, or None."""
        return next((row[0] for row in self.run(statement, *values)), None)

    def scan(self, statement: str, *values: object) -> Iterator[Any]:
        with self.guarded():
            cursor = self._connection.execute(statement, values)
        while True:
            with self.guarded():
                rows = cursor.fetchmany(100)
            if not rows:
                return
            yield from rows

    def run_many(self, statement: str, rows: Iterable[Sequence[object]]) -> None:
        with self.guarded():
            self._connection.executemany(statement, rows)

    def insert(self, statement: str, *values: object) -> int | None:
        """The new row's id, unless it was ignored."""
        with self.guarded():
            cursor = self._connection.execute(statement, values)
        return cursor.lastrowid if cursor.rowcount else None

    def notes(self, scope: str) -> dict[str, Any]:
        return dict(self.run("SELECT key, value FROM notes WHERE scope = ?", scope))

    def note(self, scope: str, key: str, value: bytes | str | float | None) -> None:
        """None removes it."""
        if value is None:
            self.run("DELETE FROM notes WHERE scope = ? AND key = ?", scope, key)
        else:
            self.run("REPLACE INTO notes VALUES (?, ?, ?)", scope, key, value)

    @property
    def id(self) -> str:
        """Random, and the same for the directory's whole life."""
        return str(self.notes("directory")["id"])

    @property
    def has_failed(self) -> bool:
        return self._failure is not None

    def commit(self) -> None:
        with self.guarded():
            self._connection.commit()

    def close(self) -> None:
        """Discards what was not committed."""
        self._failure = self._failure or f"{self.file} is closed"
        self._connection.close()

    @contextmanager
    def guarded(self) -> Iterator[None]:
        """For work that must be committed whole or not at all."""
        if self._failure:
            raise OSError(self._failure)
        try:
            yield
        except sqlite3.Error as error:
            self._failure = str(failure := explained(self.file, error))
            raise failure from error
        except BaseException as error:
            self._failure = self._failure or str(error) or repr(error)
            raise


def explained(file: Path, error: sqlite3.Error) -> OSError:
    code = getattr(error, "sqlite_errorcode", 0) & _PRIMARY_CODE
    if code in _DAMAGE:
        return damaged(file, str(error))
    if code == sqlite3.SQLITE_BUSY:
        return OSError(f"another program has {file} open: close it")
    if code in (sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR, sqlite3.SQLITE_CANTOPEN):
        cause = "the disk is full" if code == sqlite3.SQLITE_FULL else f"{error}; is the disk full?"
        return OSError(
            f"cannot write {file} ({cause}). What it holds is safe: make room, and start again"
        )
    return OSError(f"cannot use {file}: {error}")


def damaged(file: Path, how: str) -> OSError:
    return OSError(
        f"{file} is damaged ({how}): restore the directory from a copy, or choose a new one"
    )


def _create(directory: Path) -> None:
    for leftover in directory.glob(f"{UNFINISHED_FILE}*"):
        leftover.unlink()
    create_private(file := directory / UNFINISHED_FILE)
    with closing(sqlite3.connect(file)) as connection:
        connection.executescript(f"PRAGMA journal_mode = OFF; {_SCHEMA}")
        connection.execute("INSERT INTO notes VALUES ('directory', 'id', ?)", [uuid.uuid4().hex])
        connection.commit()
    file.rename(directory / STATE_FILE)
