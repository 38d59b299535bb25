"""An agent's table in the state file."""

from collections.abc import Iterator
from zlib import crc32

from fleetstream.datadir.database import Database, damaged
from tables.stores import Changes


class SqliteStore:
    """A `Store` whose writes last once the database commits, together with all others."""

    changelog_offset = 0

    def __init__(self, database: Database, agent: str) -> None:
        self._database = database
        self._agent = agent

    def get(self, key: str) -> bytes | None:
        statement = "SELECT value FROM state WHERE agent = ? AND key = ?"
        value: bytes | None = self._database.one(statement, self._agent, key.encode())
        return value

    def keys(self) -> Iterator[str]:
        """Checks every value, since SQLite notices only damage to its own structure."""
        statement = "SELECT key, value, checksum FROM state WHERE agent = ?"
        for key, value, checksum in self._database.scan(statement, self._agent):
            if crc32(value, crc32(key)) != checksum:
                raise damaged(self._database.file, f"a value of {self._agent} has changed")
            yield key.decode()

    def write(self, changes: Changes, changelog_offset: int) -> None:
        kept, deleted = [], []
        for path, value in changes.items():
            key = path.encode()
            if value is None:
                deleted.append((self._agent, key))
            else:
                kept.append((self._agent, key, value, crc32(value, crc32(key))))
        if kept:
            self._database.run_many("REPLACE INTO state VALUES (?, ?, ?, ?)", kept)
        if deleted:
            self._database.run_many("DELETE FROM state WHERE agent = ? AND key = ?", deleted)

    def close(self) -> None:
        pass
