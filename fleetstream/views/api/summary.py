"""The fleet's totals. A replica's own part of them is also what it gives Prometheus."""

from collections import Counter
from collections.abc import Sequence
from itertools import chain
from typing import Annotated, get_args

import msgspec

from fleetstream.views.query import Partition, Query, about, paced
from streams.findings import SEVERITIES
from streams.fleet import NO_HUB, Phase, State
from streams.records import Data
from streams.times import Time, moment
from tables.clocks import CLOCKS, LIVE
from tables.findings.queries import firing_by_severity
from tables.fleet.queries import current
from tables.fleet.queries.counts import counts
from tables.fleet.queries.totals import is_unavailable, policy_count, standings
from tables.table import Table

UNKNOWN_PHASE = "Unknown"
_MAX_LABEL_KEYS = 50
_PHASES = (*get_args(Phase), UNKNOWN_PHASE)


class Summary(Data, kw_only=True):
    hubs: Annotated[dict[str, int], about("By status.")]
    clusters: Annotated[dict[str, int], about("By phase.")]
    unavailable_clusters: Annotated[int, about("Imported, but not available.")]
    policies: int
    pairs: Annotated[dict[str, int], about("Of a policy and a cluster, by state.")]
    findings: Annotated[dict[str, int], about("Those firing, by severity.")]
    label_keys: Annotated[list[str], about("The commonest keys of clusters' labels.")]
    recorded_until: Annotated[
        Time | None, about("Where all data is from replayed recordings, the time they reach.")
    ] = None


class Tally(msgspec.Struct):
    counts: dict[str, dict[str, int]]
    recorded_until_s: float | None
    is_live: bool


class FleetSummary(Query):
    """Totals of hubs, clusters, policies, pairs and findings."""

    path = "/api/v1/summary"
    part_type = Tally

    @classmethod
    def answer_type(cls) -> type[Summary]:
        return Summary

    async def read(self, partitions: Sequence[Partition]) -> Tally:
        totals: dict[str, Counter[str]] = {name: Counter() for name in _TALLIES}
        for partition in partitions:
            await _count_hubs(partition.fleet, totals)
            await _count_clusters(partition.fleet, totals)
        tables = [table for partition in partitions for table in partition.by_agent.values()]
        async for by_severity in paced(chain(*map(firing_by_severity, tables))):
            totals["findings"].update(by_severity)
        plain = {name: dict(counter) for name, counter in totals.items()}
        times_s = []
        async for _, clock in paced(chain(*map(CLOCKS.scan, tables))):
            if clock.recording == LIVE:
                return Tally(plain, None, is_live=True)
            times_s.append(clock.time_s)
        return Tally(plain, max(times_s, default=None), is_live=False)

    def combine(self, parts: Sequence[Tally]) -> Summary:
        totals = {
            name: sum((Counter(p.counts[name]) for p in parts), Counter()) for name in _TALLIES
        }
        labels = sorted(totals["labels"].items(), key=lambda pair: (-pair[1], pair[0]))
        ends_s = [part.recorded_until_s for part in parts if part.recorded_until_s is not None]
        is_recorded = ends_s and not any(part.is_live for part in parts)
        return Summary(
            hubs={status: totals["hubs"][status] for status in ("active", "inactive")},
            clusters={phase: totals["clusters"][phase] for phase in _PHASES},
            unavailable_clusters=totals["things"]["unavailable"],
            policies=totals["things"]["policies"],
            pairs={state: totals["pairs"][state] for state in get_args(State)},
            findings={severity: totals["findings"][severity] for severity in SEVERITIES},
            label_keys=sorted(key for key, _ in labels[:_MAX_LABEL_KEYS]),
            recorded_until=moment(max(ends_s)) if is_recorded else None,
        )


_TALLIES = ("hubs", "clusters", "pairs", "findings", "labels", "things")


async def _count_hubs(table: Table, totals: dict[str, Counter[str]]) -> None:
    async for hub in paced(current.hubs(table)):
        totals["hubs"][hub.status] += hub.hub != NO_HUB
        totals["things"]["policies"] += policy_count(table, hub.hub)
        for pairs in counts(table, "hub", hub=hub.hub):
            totals["pairs"].update(
                compliant=pairs.compliant,
                nonCompliant=pairs.non_compliant,
                pending=pairs.pending,
                unknown=pairs.unknown,
            )


async def _count_clusters(table: Table, totals: dict[str, Counter[str]]) -> None:
    async for cluster in paced(standings(table)):
        totals["clusters"][cluster.phase or UNKNOWN_PHASE] += 1
        totals["labels"].update(cluster.labels.keys())
        if is_unavailable(cluster):
            totals["things"]["unavailable"] += 1
