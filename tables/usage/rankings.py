"""The top consumers of one partition, by their averages in their latest window, highest first.

To merge partitions, pass all of their consumers to `highest`.
"""

from collections.abc import Iterable, Iterator
from heapq import nsmallest
from typing import Literal

from streams.records import Data
from streams.times import Time, format_time, moment
from tables.table import Table
from tables.usage.catalogue import NAMESPACE_NAMES
from tables.usage.cluster_windows import ClusterWindow
from tables.usage.history import LATEST, PODS, Latest, Load, PodsWindow, cluster_and_hostname
from tables.usage.queries import Selection, fullest_windows, node_sources, selected_pods

Measure = Literal["cpu", "memory"]

_LOAD_INDEX = {"cpu": 0, "memory": 1}
_NAMESPACE_CPU = NAMESPACE_NAMES.index("k8s_namespace_cpu_usage")
_NAMESPACE_MEMORY = NAMESPACE_NAMES.index("k8s_namespace_memory_working_set")


class Consumer(Data, kw_only=True):
    cluster: str
    hostname: str | None = None
    namespace: str | None = None
    pod: str | None = None
    start: Time
    end: Time
    cpu_percent: float | None = None
    memory_bytes: float | None = None
    """The working set."""

    def amount(self, by: Measure) -> float | None:
        return self.cpu_percent if by == "cpu" else self.memory_bytes


def highest(consumers: Iterable[Consumer], by: Measure, limit: int) -> list[Consumer]:
    def rank(one: Consumer) -> tuple[float, str, str, str, str]:
        amount = one.amount(by) or 0
        return -amount, one.cluster, one.hostname or "", one.namespace or "", one.pod or ""

    return nsmallest(limit, (one for one in consumers if one.amount(by) is not None), key=rank)


def top_nodes(table: Table, selection: Selection, by: Measure, limit: int) -> list[Consumer]:
    nodes = [
        _consumer(latest, latest.load, *cluster_and_hostname(source))
        for source, latest in _latest(table, selection)
    ]
    return highest(nodes, by, limit)


def top_pods(table: Table, selection: Selection, by: Measure, limit: int) -> list[Consumer]:
    """Reads the pods of only those nodes whose busiest pod could make the list."""
    index = _LOAD_INDEX[by]
    candidates = []
    for source, latest in _latest(table, selection):
        peaks = latest.peaks.items()
        if amounts := [peak[index] for name, peak in peaks if selection.namespace in (None, name)]:
            candidates.append((-max(amounts), cluster_and_hostname(source), source, latest.start_s))

    top: list[Consumer] = []
    for negative_peak, node, source, start_s in sorted(candidates):
        if top and len(top) == limit:
            last = top[-1]
            if (negative_peak, node) > (-(last.amount(by) or 0), (last.cluster, last.hostname)):
                break
        if window := PODS.get(table, source, format_time(start_s)):
            pods = selected_pods(window, selection)
            found = [_consumer(window, pod.load, *node, pod.namespace, pod.name) for pod in pods]
            top = highest(top + found, by, limit)
    return top


def top_namespaces(table: Table, selection: Selection, by: Measure, limit: int) -> list[Consumer]:
    """Across each cluster's nodes, from the cluster usage table."""
    namespaces = (
        _consumer(window, (row[_NAMESPACE_CPU], row[_NAMESPACE_MEMORY]), cluster, None, name)
        for cluster, window in fullest_windows(table, selection)
        for name, row in window.namespaces.items()
        if selection.namespace in (None, name)
    )
    return highest(namespaces, by, limit)


def _latest(table: Table, selection: Selection) -> Iterator[tuple[str, Latest]]:
    for source in node_sources(table, selection):
        if latest := LATEST.get(table, source):
            yield source, latest


def _consumer(
    window: Latest | PodsWindow | ClusterWindow,
    load: Load,
    cluster: str,
    hostname: str | None,
    namespace: str | None = None,
    pod: str | None = None,
) -> Consumer:
    return Consumer(
        cluster=cluster,
        hostname=hostname,
        namespace=namespace,
        pod=pod,
        start=moment(window.start_s),
        end=moment(window.end_s),
        cpu_percent=load[0],
        memory_bytes=load[1],
    )
