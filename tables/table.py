"""One partition of an agent's table: a store, and the changes not yet checkpointed to it."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Protocol

from sortedcontainers import SortedList

# A value of None deletes its key.
Changes = Mapping[str, bytes | None]


class Store(Protocol):
    def get(self, key: str) -> bytes | None: ...

    def keys(self) -> Iterable[str]: ...

    def write(self, changes: Changes) -> None:
        """Applies all of `changes` or, after a crash, none."""


class MemoryStore:
    def __init__(self) -> None:
        self._values: dict[str, bytes] = {}

    def get(self, key: str) -> bytes | None:
        return self._values.get(key)

    def keys(self) -> Iterable[str]:
        return self._values.keys()

    def write(self, changes: Changes) -> None:
        for key, value in changes.items():
            if value is None:
                self._values.pop(key, None)
            else:
                self._values[key] = value


class Table:
    """Keys are held in memory, in order, so that scans and misses never touch the disk."""

    def __init__(self, store: Store) -> None:
        self.changes: dict[str, bytes | None] = {}
        self._store = store
        self._present = set(store.keys())
        self._ordered = SortedList(self._present)

    def __contains__(self, key: str) -> bool:
        return key in self._present

    def __len__(self) -> int:
        return len(self._present)

    def get(self, key: str) -> bytes | None:
        if key not in self._present:
            return None
        return self.changes.get(key) or self._store.get(key)

    def keys(self, start: str, stop: str) -> Iterator[str]:
        """Keys from `start` up to `stop`. The table must not change while they are read."""
        return self._ordered.irange(start, stop, inclusive=(True, False))

    def write(self, key: str, value: bytes | None) -> None:
        if key not in self._present:
            if value is None:
                return
            self._present.add(key)
            self._ordered.add(key)
        elif value is None:
            self._present.remove(key)
            self._ordered.remove(key)
        self.changes[key] = value

    def flush(self) -> None:
        """Moves the changes into the store. On Kafka, only after they were committed."""
        self._store.write(self.changes)
        self.changes = {}
