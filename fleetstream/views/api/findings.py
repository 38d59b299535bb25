"""Findings, from both of the agents that make them."""

import heapq
from collections.abc import Iterable, Iterator
from itertools import chain
from operator import itemgetter
from typing import Annotated, Literal, NamedTuple, get_args

from msgspec.structs import asdict

from fleetstream.views.api.parameters import ANY_OF, Cluster, Exact, Hub, Order
from fleetstream.views.listing import Keyed, Listing
from fleetstream.views.query import Partition, about, among, equal, mentions
from streams.findings import Resource, Severity
from streams.records import Data
from streams.times import Time
from tables.findings.state import FINDINGS
from tables.fleet.findings import FIRING
from tables.fleet.journal import countdown
from tables.fleet.queries import current
from tables.fleet.queries.current import FindingItem
from tables.shelf import Key, Shelf
from tables.table import Table

_WORST_FIRST = get_args(Severity)[::-1]


class Headline(Data, kw_only=True, gc=False):
    """Enough of a finding to filter and rank it. Its context is most of the cost of reading it."""

    fingerprint: str
    status: str
    reason: str
    severity: Severity
    title: str
    cluster: str | None = None
    hub: str | None = None
    resource: Resource
    starts_at: Time


FLEET_HEADLINES = Shelf(FIRING.name, Headline)
_CLUSTER_HEADLINES = Shelf(FINDINGS.name, Headline)


class _Found(NamedTuple):
    headline: Headline
    table: Table
    is_of_fleet: bool


class Findings(Listing, kw_only=True):
    """Findings that are firing, and those in a cluster that resolved within a day."""

    path = "/api/v1/findings"
    item_type = FindingItem

    fingerprint: Exact = None
    status: Annotated[list[Literal["firing", "resolved"]] | None, ANY_OF] = None
    severity: Annotated[list[Severity] | None, ANY_OF] = None
    reason: Exact = None
    hub: Hub = None
    cluster: Cluster = None
    kind: Annotated[str | None, about("Its resource's kind.")] = None
    namespace: Annotated[str | None, about("Its resource's namespace.")] = None
    name: Annotated[str | None, about("Its resource's name.")] = None
    search: Annotated[str | None, about("Part of its title or reason.")] = None
    order: Order = "key"

    @property
    def is_ranked(self) -> bool:
        return self.order == "worst"

    def scan(self, partition: Partition, after: Key | None) -> Iterable[Keyed]:
        of_fleet = self._scan(partition, FLEET_HEADLINES, self.hub, after)
        of_clusters = self._scan(partition, _CLUSTER_HEADLINES, self.cluster, after)
        if self.is_ranked:
            return chain(of_fleet, of_clusters)
        return heapq.merge(of_fleet, of_clusters, key=itemgetter(0))

    def _scan(
        self, partition: Partition, shelf: Shelf[Headline], source: str | None, after: Key | None
    ) -> Iterator[Keyed]:
        is_of_fleet = shelf is FLEET_HEADLINES
        table = partition.fleet if is_of_fleet else partition.findings
        for key in shelf.keys(table, *(() if source is None else (source,)), after=after):
            headline = shelf.get(table, *key) if self.fingerprint in (None, key[1]) else None
            yield key, headline and _Found(headline, table, is_of_fleet)

    def admits(self, found: _Found | None) -> bool:
        if found is None:
            return False
        headline = found.headline
        return (
            among(self.status, headline.status)
            and among(self.severity, headline.severity)
            and equal(
                (self.reason, headline.reason),
                (self.hub, headline.hub),
                (self.cluster, headline.cluster),
                (self.kind, headline.resource.kind),
                (self.namespace, headline.resource.namespace),
                (self.name, headline.resource.name),
            )
            and mentions(self.search, headline.title, headline.reason)
        )

    def rank(self, found: _Found) -> Key:
        """Firing before resolved, then by severity, then the newest."""
        headline = found.headline
        severity = str(_WORST_FIRST.index(headline.severity))
        newest = countdown(headline.starts_at.timestamp())
        return (headline.status, severity, newest, headline.fingerprint)

    def present(self, found: _Found) -> FindingItem | None:
        headline, table, is_of_fleet = found
        if is_of_fleet:
            hub, fingerprint = headline.hub, headline.fingerprint
            return next(current.findings(table, hub=hub, fingerprint=fingerprint), None)
        finding = FINDINGS.get(table, headline.cluster or "", headline.fingerprint)
        return None if finding is None else FindingItem(**asdict(finding))
