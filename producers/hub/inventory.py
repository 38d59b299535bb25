"""A hub's policies or clusters, and the bundles that tell what became of them."""

from typing import NamedTuple

from msgspec import Raw

from producers.hub.packing import batches
from streams.hub import Bundle, ObjectId
from streams.records import encode

_Key = tuple[str, str]


class _Entry(NamedTuple):
    id: ObjectId
    uid: str
    outline: bytes


class Inventory:
    def __init__(self, max_bytes: int) -> None:
        self._max_bytes = max_bytes
        self._present: dict[_Key, _Entry] = {}
        # What the receiver was last told of each object that has changed since.
        self._told: dict[_Key, _Entry | None] = {}

    def put(self, identity: ObjectId, uid: str, outline: object) -> None:
        key = (identity.ns, identity.name)
        self._told.setdefault(key, self._present.get(key))
        self._present[key] = _Entry(identity, uid, encode(outline))

    def remove(self, namespace: str, name: str) -> None:
        if entry := self._present.pop((namespace, name), None):
            self._told.setdefault((namespace, name), entry)

    def find(self, namespace: str, name: str) -> ObjectId | None:
        entry = self._present.get((namespace, name))
        return entry.id if entry else None

    def changes(self) -> list[Bundle]:
        """Deletions go first and apart: readers disagree on their order within one bundle."""
        deleted, updated = [], []
        for key, old in self._told.items():
            new = self._present.get(key)
            if old and (new is None or new.uid != old.uid):
                deleted.append(encode(old.id))
            if new and new != old:
                updated.append(new.outline)
        self._told.clear()
        return [
            *(Bundle(delete=batch) for batch in batches(deleted, self._max_bytes)),
            *(Bundle(update=batch) for batch in batches(updated, self._max_bytes)),
        ]

    def everything(self) -> list[Bundle]:
        """Ends with the list of all there is, even if it is empty: the rest is then deleted."""
        self._told.clear()
        entries = self._present.values()
        outlines = batches((entry.outline for entry in entries), self._max_bytes)
        return [
            *(Bundle(resync=batch) for batch in outlines),
            Bundle(resync_metadata=[Raw(encode(entry.id)) for entry in entries]),
        ]
