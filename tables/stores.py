"""Where a table's committed values are kept, with how much of its changelog they reflect."""

from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Protocol, TypeVar

from rocksdict import AccessType, Options, Rdict, WriteBatch, WriteOptions

T = TypeVar("T")
# A value of None deletes its key.
Changes = Mapping[str, bytes | None]


class Store(Protocol):
    """A failure of the disk, or use after `close`, raises `OSError`."""

    changelog_offset: int
    """The first changelog record that is not in the store."""

    def get(self, key: str) -> bytes | None: ...

    def keys(self) -> Iterable[str]: ...

    def write(self, changes: Changes, changelog_offset: int) -> None:
        """Applies all of `changes` with the offset or, after a crash, neither."""

    def close(self) -> None: ...


class MemoryStore:
    def __init__(self) -> None:
        self.changelog_offset = 0
        self._values: dict[str, bytes] = {}

    def get(self, key: str) -> bytes | None:
        return self._values.get(key)

    def keys(self) -> Iterable[str]:
        return self._values.keys()

    def write(self, changes: Changes, changelog_offset: int) -> None:
        for key, value in changes.items():
            if value is None:
                self._values.pop(key, None)
            else:
                self._values[key] = value
        self.changelog_offset = changelog_offset

    def close(self) -> None:
        pass


class RocksStore:
    """One partition's database, in raw mode. Whoever opened it closes it."""

    # No table key begins with NUL.
    _OFFSET_KEY = b"\0changelog-offset"

    def __init__(self, database: Rdict) -> None:
        self._database: Rdict | None = database
        # Unpacking a block for every read would cost more CPU than the disk it saves is worth.
        self._use(Rdict.set_options, {"compression": "kNoCompression"})
        # The changelog is the write-ahead log: what a crash loses here is read from it again.
        self._write_options = WriteOptions()
        self._write_options.disable_wal = True  # type: ignore[method-assign,assignment]
        self.changelog_offset = int(self.get(self._OFFSET_KEY.decode()) or 0)

    def get(self, key: str) -> bytes | None:
        value: bytes | None = self._use(Rdict.get, key.encode())
        return value

    def keys(self) -> Iterable[str]:
        keys = self._use(lambda database: list(database.keys(from_key=b"\1")))
        return [key.decode() for key in keys if isinstance(key, bytes)]

    def write(self, changes: Changes, changelog_offset: int) -> None:
        batch = WriteBatch(raw_mode=True)
        for key, value in changes.items():
            if value is None:
                batch.delete(key.encode())
            else:
                batch.put(key.encode(), value)
        batch.put(self._OFFSET_KEY, str(changelog_offset).encode())
        self._use(Rdict.write, batch, self._write_options)
        self.changelog_offset = changelog_offset

    def close(self) -> None:
        # RocksDB keeps its lock file while any reference to the database lives.
        self._database = None

    def _use(self, operation: Callable[..., T], *arguments: object) -> T:
        if self._database is None:
            raise OSError("the partition has moved to another worker")
        try:
            return operation(self._database, *arguments)
        except Exception as error:  # rocksdict raises nothing more exact.
            raise OSError(f"RocksDB failed (its data directory may be deleted): {error}") from error


def is_corrupt(path: Path) -> bool:
    try:
        Rdict(str(path), Options(raw_mode=True), access_type=AccessType.read_only())
    except Exception as error:  # rocksdict raises nothing more exact.
        return "Corruption" in str(error) or "No such file" in str(error)
    return False
