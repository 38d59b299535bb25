"""What each workload's containers use, beside what they request."""

from collections.abc import Iterable
from typing import Annotated, Literal

import msgspec

from fleetstream.views.api.parameters import (
    Cluster,
    Exact,
    Labels,
    Namespace,
    Search,
    check_labels,
    has_labels,
)
from fleetstream.views.listing import CountedListing, Keyed
from fleetstream.views.query import Partition, about, mentions
from streams.records import decode
from tables.capacity.sizing import WorkloadSize
from tables.capacity.state import SIZINGS, Sizing
from tables.shelf import Key

_Found = tuple[str, Sizing]


class Workloads(CountedListing, kw_only=True):
    """Each container of each workload: its usage over 14 days, and what it should request."""

    path = "/api/v1/usage/workloads"
    item_type = WorkloadSize

    cluster: Cluster = None
    namespace: Namespace = None
    kind: Exact = None
    name: Exact = None
    container: Exact = None
    label: Labels = None
    search: Search = None
    order: Annotated[
        Literal["key", "waste", "risk"],
        about(
            "With `waste` or `risk` the highest is first, and an item that changes between two "
            "pages can be missed or repeated."
        ),
    ] = "key"

    def check(self) -> None:
        check_labels(self.label)

    @property
    def is_ranked(self) -> bool:
        """They are stored in no order."""
        return True

    @property
    def order_name(self) -> str:
        return f"{super().order_name} {self.order}"

    def scan(self, partition: Partition, after: Key | None) -> Iterable[Keyed]:
        only = () if self.cluster is None else (self.cluster,)
        wanted = (self.namespace, self.kind, self.name, self.container)
        for (cluster, _), page in SIZINGS.scan(partition.findings, *only):
            yield (), None
            for field, value in enumerate(wanted):
                if value is not None:
                    page = [each for each in page if each.key[field] == value]
            yield from (((), (cluster, each)) for each in page)

    def admits(self, found: _Found) -> bool:
        cluster, one = found
        is_labelled = not self.label or has_labels(self.label, decode(one.labels, dict[str, str]))
        namespace, kind, name, container = one.key
        names = (cluster, kind, f"{namespace}/{name}", container)
        return is_labelled and mentions(self.search, *names)

    def rank(self, found: _Found) -> Key:
        cluster, one = found
        if self.order == "key":
            return (cluster, *one.key, one.group)
        rank = one.waste_rank if self.order == "waste" else one.risk_rank
        return (rank, cluster, *one.key, one.group)

    def present(self, found: _Found) -> msgspec.Raw:
        return msgspec.Raw(found[1].item)
