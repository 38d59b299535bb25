"""Findings, from every agent that makes them."""

import heapq
from collections import Counter
from collections.abc import Collection, Generator, Iterable, Iterator
from operator import attrgetter, itemgetter
from typing import Annotated, Literal, NamedTuple

from fleetstream.views.api.parameters import (
    ANY_OF,
    Exact,
    Hub,
    Labels,
    Order,
    Search,
    check_labels,
)
from fleetstream.views.listing import CountedListing, Keyed
from fleetstream.views.query import Partition, about
from streams.findings import Severity
from tables.finding_store import INDEX
from tables.findings import queries
from tables.findings.queries import FindingItem
from tables.fleet.queries import current
from tables.fleet.queries.concerns import concerning
from tables.headlines import Entry, entry_of
from tables.shelf import Key
from tables.table import Table

# So many entries are filtered at once, in well under a query's turn.
_CHUNK_ENTRIES = 1024
# The parameters that an entry's field of the same name must equal.
_EXACT = (
    *("fingerprint", "incident", "name", "hub"),
    *("namespace", "reason", "cause", "kind", "silenced"),
)


class _Found(NamedTuple):
    entry: Entry
    table: Table
    partition: Partition
    concerns: Collection[str]
    incident_findings: int | None


class Findings(CountedListing, kw_only=True):
    """Findings that are firing, and those that resolved within a day."""

    path = "/api/v1/findings"
    item_type = FindingItem

    fingerprint: Exact = None
    status: Annotated[list[Literal["firing", "resolved"]] | None, ANY_OF] = None
    severity: Annotated[list[Severity] | None, ANY_OF] = None
    reason: Exact = None
    cause: Exact = None
    incident: Exact = None
    label: Labels = None
    silenced: Annotated[bool | None, about("Whether it has `silencedUntil`.")] = None
    hub: Hub = None
    cluster: Annotated[str | None, about("A cluster that it is in, or that it affects.")] = None
    kind: Annotated[str | None, about("Its resource's kind.")] = None
    namespace: Annotated[str | None, about("Its resource's namespace.")] = None
    name: Annotated[str | None, about("Its resource's name.")] = None
    search: Search = None
    group: Annotated[
        Literal["incident"] | None, about("Lists only the gravest match of each incident.")
    ] = None
    order: Order = "key"

    def check(self) -> None:
        check_labels(self.label)

    @property
    def order_name(self) -> str:
        return super().order_name + "!" * (self.order == "worst")

    def scan(self, partition: Partition, after: Key | None) -> Iterable[Keyed]:
        """The index has both orders, and the filters are applied here, to many entries at once."""
        concerns = set()
        for key in () if self.cluster is None else concerning(partition.fleet, self.cluster):
            yield (), None
            concerns.add(key or "")
        sources = [
            (partition.fleet, self.hub),
            *((each, None) for each in partition.plugins.values()),
        ]
        if self.hub is None:
            sources.append((partition.findings, self.cluster))
        scans = []
        for table, source in sources:
            sizes = (yield from self._leaders(table, source, concerns)) if self.group else None
            scans.append(self._scan(partition, table, source, after, concerns, sizes))
        yield from heapq.merge(*scans, key=itemgetter(0))

    def _scan(
        self,
        partition: Partition,
        table: Table,
        source: str | None,
        after: Key | None,
        concerns: Collection[str],
        sizes: dict[Key, int] | None,
    ) -> Iterator[Keyed]:
        key_of = INDEX.orders[self.order]
        for chunk in _chunks(table, self.order, source, after):
            for entry in self._matching(chunk, concerns):
                size = None if sizes is None else sizes.get(entry.key, 0)
                if source in (None, entry.source) and size != 0:
                    yield key_of(entry), _Found(entry, table, partition, concerns, size)
            yield key_of(chunk[-1]), None

    def _leaders(
        self, table: Table, source: str | None, concerns: Collection[str]
    ) -> Generator[Keyed, None, dict[Key, int]]:
        """Returns how many matches each incident has, by the key of the one that stands for it."""
        leaders: dict[Key, Entry] = {}
        sizes = Counter[Key]()
        for chunk in _chunks(table, "key", source, None):
            for entry in self._matching(chunk, concerns):
                incident = (entry.source, entry.incident or entry.fingerprint)
                sizes[incident] += 1
                if _gravity(entry) < _gravity(leaders.setdefault(incident, entry)):
                    leaders[incident] = entry
            yield (), None
        return {leaders[incident].key: size for incident, size in sizes.items()}

    def _matching(self, entries: list[Entry], concerns: Collection[str]) -> list[Entry]:
        """A pass for each filter that was given costs far less than a call for each entry."""
        for name in _EXACT:
            if (wanted := getattr(self, name)) is not None:
                field = attrgetter(name)
                entries = [each for each in entries if field(each) == wanted]
        if (cluster := self.cluster) is not None:
            entries = [
                each
                for each in entries
                if each.cluster == cluster
                or cluster in each.clusters
                or each.fingerprint in concerns
            ]
        if self.status is not None:
            entries = [each for each in entries if each.status in self.status]
        if self.severity is not None:
            entries = [each for each in entries if each.severity in self.severity]
        for label in dict.fromkeys(self.label or ()):
            pair = label.partition("=")[::2]
            entries = [each for each in entries if pair in each.labels]
        for word in set((self.search or "").casefold().split()):
            entries = [each for each in entries if word in each.text]
        return entries

    def present(self, found: _Found) -> FindingItem | None:
        entry, table, partition, concerns, incident_findings = found
        item = queries.finding(table, *entry.key)
        # The agents have run since its entry was read, and may have resolved it.
        if item is None or not self._matching([entry_of(entry.key, item)], concerns):
            return None
        item.stale = queries.is_stale(partition.findings, item)
        item.stale |= current.is_stale(partition.fleet, item)
        item.incident_findings = incident_findings
        return item


def _chunks(
    table: Table, order: str, source: str | None, after: Key | None
) -> Iterator[list[Entry]]:
    prefix = (source,) if source is not None and order == "key" else ()
    entries = INDEX.entries(table, order, *prefix, after=after)
    return (entries[at : at + _CHUNK_ENTRIES] for at in range(0, len(entries), _CHUNK_ENTRIES))


def _gravity(entry: Entry) -> tuple[Key, bool]:
    """Of equally severe ones, a cause comes before its effects."""
    return entry.rank[:2], entry.cause is not None
