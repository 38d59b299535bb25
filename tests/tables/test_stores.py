"""One contract, for the store in memory and the one on disk."""

import pytest
from rocksdict import Options, Rdict

from tables.shelf import Shelf, encode_value
from tables.stores import MemoryStore, RocksStore
from tables.table import Table

NUMBERS = Shelf("number", int)


def rocks(path):
    return RocksStore(Rdict(str(path), Options(raw_mode=True)))


@pytest.fixture(params=["memory", "rocksdb"])
def store(request, tmp_path):
    return MemoryStore() if request.param == "memory" else rocks(tmp_path)


def test_writes_and_deletes_come_with_their_offset(store):
    store.write({"a": b"1", "é": b"2"}, 10)
    store.write({"a": None, "never": None}, 12)
    assert (list(store.keys()), store.get("a"), store.get("é")) == (["é"], None, b"2")
    assert store.changelog_offset == 12


def test_a_table_shows_its_changes_before_the_store_has_them(store):
    store.write({"old": b"1", "gone": b"1"}, 0)
    table = Table(store)
    table.write("new", b"2")
    table.write("gone", None)
    assert (list(table.keys("", "z")), table.get("gone")) == (["new", "old"], None)
    assert store.get("new") is None
    table.flush(5)
    assert sorted(store.keys()) == ["new", "old"]


def test_a_scan_resumes_after_a_key_and_survives_changes(store):
    table = Table(store)
    for number in range(1000):
        table.write(NUMBERS.path("s", f"{number:03}"), encode_value(number))
    seen = []
    for _, number in NUMBERS.scan(table, "s", after=("s", "099")):
        seen.append(number)
        table.write(NUMBERS.path("s", f"{number + 1:03}"), None)
    assert seen == list(range(100, 1000, 2))


def test_rocksdb_reopens_with_its_offset(tmp_path):
    store = rocks(tmp_path)
    store.write({"a": b"1"}, 7)
    store.close()
    with pytest.raises(OSError, match="moved"):
        store.get("a")
    reopened = rocks(tmp_path)
    assert (reopened.get("a"), reopened.changelog_offset) == (b"1", 7)
