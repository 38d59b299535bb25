"""What views read of a partition's findings: those firing, and those resolved within a day.

The fleet's table holds findings too, which `tables.fleet.queries.current` gives in the same shapes.
"""

from collections.abc import Iterator

from msgspec.structs import asdict

from streams.findings import Finding
from tables.findings.state import FINDINGS, HEADLINES, TALLY, WATCHER, Headline
from tables.shelf import Key
from tables.table import Table


class FindingItem(Finding, kw_only=True):
    stale: bool = False

    @property
    def key(self) -> Key:
        return (self.hub or self.cluster or "", self.fingerprint)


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
    for (name,) in TALLY.keys(table, *prefix):
        yield from HEADLINES.scan(table, name, fingerprint, after=after)


def finding(table: Table, cluster: str, fingerprint: str) -> FindingItem | None:
    if (stored := FINDINGS.get(table, cluster, fingerprint)) is None:
        return None
    watcher = WATCHER.get(table, cluster)
    # That the watcher is silent is the one thing about its cluster that we do know.
    is_held = not stored.is_gone and stored.resource.kind != "Cluster"
    return FindingItem(**asdict(stored), stale=bool(watcher and watcher.silent and is_held))


def firing_by_severity(table: Table) -> Iterator[dict[str, int]]:
    """For each cluster. It reads one small value, and no finding."""
    for _, tally in TALLY.scan(table):
        yield {name: count for name, count in tally.items() if name != "resolved"}
