"""What was done to clusters' objects within a day."""

from collections.abc import Iterable, Iterator
from typing import Annotated

from msgspec import UNSET

from fleetstream.views.api.parameters import (
    ANY_OF,
    SEVERITY_RANKS,
    Cluster,
    Exact,
    Labels,
    Order,
    Search,
    check_labels,
    has_labels,
)
from fleetstream.views.listing import CountedListing, Keyed, keyed
from fleetstream.views.query import Partition, among, equal, mentions
from streams.findings import Operation, Severity
from streams.records import encode
from tables.findings import queries
from tables.findings.queries import ChangeItem
from tables.shelf import Key


class Changes(CountedListing, kw_only=True):
    """A day of what was created, edited or deleted, newest first. Pods and status are left out."""

    path = "/api/v1/changes"
    item_type = ChangeItem
    most_passed_over = 5000

    operation: Annotated[list[Operation] | None, ANY_OF] = None
    severity: Annotated[list[Severity] | None, ANY_OF] = None
    reason: Exact = None
    cluster: Cluster = None
    kind: Exact = None
    namespace: Exact = None
    name: Exact = None
    label: Labels = None
    search: Search = None
    order: Order = "key"

    def check(self) -> None:
        check_labels(self.label)

    @property
    def is_ranked(self) -> bool:
        return self.order == "worst"

    def scan(self, partition: Partition, after: Key | None) -> Iterable[Keyed]:
        return keyed(queries.changes(partition.findings, cluster=self.cluster, after=after))

    def admits(self, change: ChangeItem) -> bool:
        return (
            among(self.operation, change.operation)
            and among(self.severity, change.severity)
            and equal(
                (self.reason, change.reason),
                (self.kind, change.kind),
                (self.namespace, change.namespace),
                (self.name, change.name),
            )
            and has_labels(self.label, change.labels)
            and (self.search is None or mentions(self.search, *_texts(change)))
        )

    def rank(self, change: ChangeItem) -> Key:
        return (SEVERITY_RANKS[change.severity], *change.key)


def _texts(change: ChangeItem) -> Iterator[str | None]:
    yield from (change.message, change.reason, change.cluster)
    for each in change.diff:
        yield each.path
        yield from (encode(side).decode() for side in (each.old, each.new) if side is not UNSET)
