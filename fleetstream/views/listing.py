"""Lists that are paged by key, so that what comes or goes meanwhile shifts nothing."""

import heapq
from base64 import urlsafe_b64decode, urlsafe_b64encode
from bisect import insort
from collections.abc import AsyncIterator, Iterable, Sequence
from itertools import chain
from operator import attrgetter, itemgetter
from typing import Annotated, Any, ClassVar, Generic, Self, TypeVar

import msgspec

from fleetstream.views.problems import BadParameter
from fleetstream.views.query import Partition, Query, about, paced
from streams.records import Data, encode
from tables.shelf import MAX_KEY_CHARS, SEPARATOR, Key

T = TypeVar("T")

MAX_LIMIT = 1000
# For a whole list. Some lists read everything for each page, so they had better have few.
BULK_LIMIT = 10_000
# A page ends early past this: one policy's item can name thousands of clusters.
MAX_PAGE_BYTES = 2 * 2**20

# A candidate of None marks a place that a search has reached, so that it can give way there.
Keyed = tuple[Key, Any]


class Page(Data, Generic[T]):
    items: list[T]
    next: Annotated[str | None, about("The next page's `cursor`, or null on the last page.")]
    total: Annotated[int | None, about("On all pages, if `total` asked for it.")] = None


class Row(msgspec.Struct, array_like=True, gc=False):
    key: Key
    item: msgspec.Raw


class Stretch(msgspec.Struct):
    """A replica's first rows after the cursor, in key order."""

    rows: list[Row]
    reached: Key | None = None
    """Where it stopped, if there may be more."""
    total: int = 0


class Listing(Query, kw_only=True):
    limit: Annotated[int, about("The most items on a page.", ge=1, le=MAX_LIMIT)] = 100
    cursor: Annotated[str | None, about("The previous page's `next`.")] = None

    part_type = Stretch
    item_type: ClassVar[Any]
    most_passed_over: ClassVar[int | None] = None
    """For a list too long to search at once: a page ends when its filters have refused so many."""

    @classmethod
    def answer_type(cls) -> Any:
        return Page.__class_getitem__(cls.item_type)  # type: ignore[attr-defined]

    def in_bulk(self) -> Self:
        return msgspec.structs.replace(self, limit=BULK_LIMIT)

    def scan(self, partition: Partition, after: Key | None) -> Iterable[Keyed]:
        """One partition's candidates, in key order. Leave sifting to `admits`, which is paced."""
        raise NotImplementedError

    def admits(self, candidate: Any) -> bool:
        return True

    def present(self, candidate: Any) -> Any:
        """The item, or None if it has gone meanwhile. What is costly to read is read here."""
        return candidate

    def rank(self, candidate: Any) -> Key:
        """A candidate's key in the order that `is_ranked` asks for."""
        raise NotImplementedError

    @property
    def is_ranked(self) -> bool:
        """Whether another order than the stored one is wanted, which takes reading everything."""
        return False

    async def candidates(self, partitions: Sequence[Partition]) -> AsyncIterator[Keyed]:
        """Those after the cursor, in order."""
        after = self.after
        if not self.is_ranked:
            merged = heapq.merge(*(self.scan(p, after) for p in partitions), key=itemgetter(0))
            async for key, candidate in paced(merged):
                if candidate is not None:
                    yield key, candidate
            return
        while True:
            best = await self._best(partitions, after or ())
            async for ranked in paced(best):
                yield ranked
            if len(best) <= self.limit:
                return
            after = best[-1][0]  # The page is not full, so some of these have gone meanwhile.

    async def _best(self, partitions: Sequence[Partition], after: Key) -> list[Keyed]:
        """One more than a page, which tells whether there is another."""
        best: list[Keyed] = []
        async for _, each in paced(chain.from_iterable(self.scan(p, None) for p in partitions)):
            if each is None or (rank := self.rank(each)) <= after:
                continue
            if (len(best) <= self.limit or rank < best[-1][0]) and self.admits(each):
                insort(best, (rank, each), key=itemgetter(0))
                del best[self.limit + 1 :]
        return best

    async def read(self, partitions: Sequence[Partition]) -> Stretch:
        rows: list[Row] = []
        size = passed_over = 0
        async for key, candidate in self.candidates(partitions):
            if not self.admits(candidate):
                passed_over += 1
                if passed_over == self.most_passed_over:
                    return Stretch(rows, reached=key)
            elif len(rows) == self.limit or size > MAX_PAGE_BYTES:
                return Stretch(rows, reached=rows[-1].key)
            elif (item := self.present(candidate)) is not None:
                rows.append(Row(key, msgspec.Raw(encode(item))))
                size += len(rows[-1].item)
        return Stretch(rows)

    def combine(self, parts: Sequence[Stretch]) -> Page[msgspec.Raw]:
        rows = self.join(heapq.merge(*(part.rows for part in parts), key=attrgetter("key")))
        # Past the place where a replica stopped, some of its rows would be missing.
        ends = [part.reached for part in parts if part.reached]
        if len(rows) > self.limit:
            ends.append(rows[self.limit - 1].key)
        if not ends:
            return Page([row.item for row in rows], None)
        end = min(ends)
        cursor = urlsafe_b64encode(encode((self.order_name, end))).decode().rstrip("=")
        return Page([row.item for row in rows if row.key <= end], cursor)

    def join(self, rows: Iterable[Row]) -> list[Row]:
        """Where replicas can each have a share of one item, this adds them."""
        return list(rows)

    @property
    def order_name(self) -> str:
        """A cursor is good only for the order of keys that it came from."""
        return self.path.removeprefix("/api/v1/") + "!" * self.is_ranked

    @property
    def after(self) -> Key | None:
        if self.cursor is None:
            return None
        try:
            text = urlsafe_b64decode(self.cursor + "==")
            order_name, key = msgspec.json.decode(text, type=tuple[str, Key])
        except ValueError:
            order_name, key = "", ()
        joined = " ".join(key)
        is_sound = key and SEPARATOR not in joined and len(joined) < MAX_KEY_CHARS
        if order_name != self.order_name or not is_sound:
            raise BadParameter("cursor", "is not one that this list gave")
        return key


class CountedListing(Listing, kw_only=True):
    total: Annotated[bool, about("Also counts the items of all pages, which reads them all.")] = (
        False
    )

    async def read(self, partitions: Sequence[Partition]) -> Stretch:
        stretch = await super().read(partitions)
        if self.total:
            async for _, each in paced(chain.from_iterable(self.scan(p, None) for p in partitions)):
                stretch.total += each is not None and self.admits(each)
        return stretch

    def combine(self, parts: Sequence[Stretch]) -> Page[msgspec.Raw]:
        page = super().combine(parts)
        page.total = sum(part.total for part in parts) if self.total else None
        return page


def keyed(items: Iterable[Any]) -> Iterable[Keyed]:
    return ((item.key, item) for item in items)
