"""The clusters and hubs that report, and those that should."""

import heapq
from collections.abc import Iterable, Iterator
from operator import itemgetter
from typing import Annotated, Literal, NamedTuple

from msgspec.structs import asdict

from fleetstream.views.api.parameters import ANY_OF, Exact, Search
from fleetstream.views.listing import CountedListing, Keyed
from fleetstream.views.query import Partition, about, among, equal, mentions
from streams.fleet import NO_HUB
from streams.sources import Description
from streams.times import HOUR_S, Time, moment
from tables.capacity.state import RING
from tables.clocks import CLOCKS
from tables.findings.state import WATCHER
from tables.fleet.hubs import LIVENESS
from tables.shelf import Key
from tables.sources import AWAITED, DESCRIPTIONS, RULE_ERRORS
from tables.table import Table

Kind = Literal["cluster", "hub"]
Status = Literal["reporting", "silent", "neverReported", "usageOnly"]
# A rule that goes on failing is noted again within an hour of its next failure.
_RULE_ERROR_SHOWN_S = 24 * HOUR_S


class SourceItem(Description, kw_only=True):
    name: str
    kind: Kind
    status: Annotated[Status, about("`usageOnly` is a cluster with pollers and no watcher.")]
    last_heartbeat: Annotated[Time | None, about("Or any later record of its producer.")] = None
    rule_errors: Annotated[dict[str, str], about("How configured rules failed, within a day.")] = {}


class _Found(NamedTuple):
    table: Table
    name: str
    kind: Kind
    status: Status
    heard_s: float | None


class Sources(CountedListing, kw_only=True):
    """Every cluster and hub that reports or is expected to, by name."""

    path = "/api/v1/sources"
    item_type = SourceItem

    name: Exact = None
    kind: Annotated[list[Kind] | None, ANY_OF] = None
    status: Annotated[list[Status] | None, ANY_OF] = None
    search: Search = None

    def scan(self, partition: Partition, after: Key | None) -> Iterable[Keyed]:
        clusters = _sources(partition.findings, "cluster", after)
        return heapq.merge(clusters, _sources(partition.fleet, "hub", after), key=itemgetter(0))

    def admits(self, found: _Found) -> bool:
        is_named = equal((self.name, found.name)) and mentions(self.search, found.name)
        return is_named and among(self.kind, found.kind) and among(self.status, found.status)

    def present(self, found: _Found) -> SourceItem:
        table, name, kind, status, heard_s = found
        errors = RULE_ERRORS.scan(table, name)
        since_s = (heard_s or 0) - _RULE_ERROR_SHOWN_S
        return SourceItem(
            name=name,
            kind=kind,
            status=status,
            last_heartbeat=None if heard_s is None else moment(heard_s),
            rule_errors={key[1]: e.message for key, e in errors if e.time_s > since_s},
            **asdict(DESCRIPTIONS.get(table, name) or Description()),
        )


def _sources(table: Table, kind: Kind, after: Key | None) -> Iterator[Keyed]:
    for (name,) in CLOCKS.keys(table):
        if (after is None or (name, kind) > after) and (found := _status(table, name)):
            yield (name, kind), _Found(table, name, kind, *found)


def _status(table: Table, name: str) -> tuple[Status, float | None] | None:
    if watcher := WATCHER.get(table, name):
        return "silent" if watcher.silent else "reporting", watcher.heard_s
    if name != NO_HUB and (liveness := LIVENESS.get(table, name)):
        hub = liveness.hub
        return "reporting" if hub.status == "active" else "silent", hub.last_seen.timestamp()
    if AWAITED.get(table, name):
        return "neverReported", None
    return ("usageOnly", None) if any(RING.keys(table, name)) else None
