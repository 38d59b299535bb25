"""What views read of a partition's findings: those firing, and those resolved within a day.

Every agent keeps them alike, so `cluster` may be any source, such as a hub.
"""

import heapq
from collections.abc import Iterator
from operator import attrgetter

from msgspec.structs import asdict

from streams.findings import Finding
from tables.finding_store import FINDING_COUNTS, FINDINGS, HEADLINES
from tables.findings.state import CHANGE_COUNTS, CHANGE_LOG, WATCHER, LoggedChange
from tables.fleet.event_log import countdown
from tables.headlines import Headline
from tables.shelf import Key
from tables.table import Table


class FindingItem(Finding, kw_only=True):
    stale: bool = False
    incident_findings: int | None = None
    """With `group=incident`, how many of its incident's findings match, itself included."""

    @property
    def key(self) -> Key:
        return (self.hub or self.cluster or "", self.fingerprint)


class ChangeItem(LoggedChange, kw_only=True):
    cluster: str
    id: str
    """Tells it from its cluster's other changes."""

    @property
    def key(self) -> Key:
        return (countdown(self.time.timestamp()), self.cluster, self.id)


def changes(
    table: Table, *, cluster: str | None = None, after: Key | None = None
) -> Iterator[ChangeItem]:
    """Newest first."""

    def of(name: str) -> Iterator[ChangeItem]:
        for key in CHANGE_LOG.keys(table, name, after=(name, after[0]) if after else None):
            _, second, number = key
            if (second, name, number) > (after or ()) and (logged := CHANGE_LOG.get(table, *key)):
                yield ChangeItem(**asdict(logged), cluster=name, id=number)

    names = CHANGE_COUNTS.keys(table, *(() if cluster is None else (cluster,)))
    return heapq.merge(*(of(name) for (name,) in names), key=attrgetter("key"))


def headlines(
    table: Table,
    *,
    cluster: str | None = None,
    fingerprint: str | None = None,
    after: Key | None = None,
) -> Iterator[tuple[Key, Headline]]:
    """In the order of their keys, which are a cluster and a fingerprint."""
    prefix = () if cluster is None else (cluster,)
    if fingerprint is None:
        yield from HEADLINES.scan(table, *prefix, after=after)
        return
    for (name,) in FINDING_COUNTS.keys(table, *prefix):
        yield from HEADLINES.scan(table, name, fingerprint, after=after)


def finding(table: Table, cluster: str, fingerprint: str) -> FindingItem | None:
    if (stored := FINDINGS.get(table, cluster, fingerprint)) is None:
        return None
    return FindingItem(**asdict(stored), stale=is_stale(table, stored))


def is_stale(table: Table, finding: Finding) -> bool:
    """Whether its cluster's watcher is silent, according to the findings agent's table."""
    # That it is silent is the one thing about its cluster that we do know.
    if finding.is_gone or finding.hub or finding.resource.kind == "Cluster":
        return False
    watcher = WATCHER.get(table, finding.cluster or "")
    return watcher is not None and watcher.silent


def firing_by_severity(table: Table) -> Iterator[dict[str, int]]:
    """For each cluster. It reads one small value, and no finding."""
    for _, counts in FINDING_COUNTS.scan(table):
        yield {name: count for name, count in counts.items() if name != "resolved"}
