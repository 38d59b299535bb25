"""Adds up each series by the hour, and publishes that by workload, for the history database."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from streams.times import HOUR_S, MINUTE_S, moment
from streams.workload_usage import WorkloadHour, WorkloadUsage
from tables.capacity.columns import Array, pack, unpack
from tables.capacity.parcels import Unfolded, container_rows
from tables.capacity.state import (
    CAPACITY,
    CPU_AVG,
    ENDED,
    HOUR_PARTS,
    HOURS,
    MEMORY_AVG,
    NO_SERIES,
    PAGE_ROWS,
    PAGES,
    SHARE,
    Hour,
    Page,
)
from tables.findings.state import Ref
from tables.step import Step

HOUR = "hour"
# By then every node's windows of that hour have been folded, if they are a minute long.
_SETTLING_S = 15 * MINUTE_S
# For so long after it was published, an hour can still take late windows.
_KEPT_S = 2 * HOUR_S
# A fold writes only its own sums, since those of a large cluster take a megabyte.
_MAX_PARTS = 32
# Replicas, percent of a core and bytes, each times seconds.
_SUMS = np.dtype([("series", "<i4"), ("sums", "<f8", 3)])


def add(step: Step, declarations: Sequence[bytes], unfolded: Sequence[Unfolded]) -> None:
    """A window belongs to the hour in which it starts. A revision of it is not counted again."""
    if not (windows := [each for each in unfolded if not each.is_revision]):
        return
    declared, containers, figures, whose = container_rows(declarations, windows)
    start_s, end_s = np.array([(each.window.start_s, each.window.end_s) for each in windows]).T
    seconds = (end_s - start_s)[whose] * np.minimum(figures[:, SHARE], 1)
    loads = figures[:, [CPU_AVG, MEMORY_AVG]]
    rows = np.empty(len(figures), _SUMS)
    rows["series"] = declared["series"][containers]
    rows["sums"] = np.c_[np.ones(len(loads)), np.nan_to_num(loads)] * seconds[:, None]
    is_kept = (rows["series"] != NO_SERIES) & ~np.isnan(loads).all(axis=1) & (seconds > 0)
    hours_s = (start_s // HOUR_S * HOUR_S).astype(np.int64)[whose]
    for hour_s in np.unique(hours_s[is_kept]).tolist():
        _add_part(step, str(hour_s), _summed(rows[is_kept & (hours_s == hour_s)]))


def ring(step: Step, name: str) -> None:
    hour = step.get(HOURS, name)
    if hour and not hour.is_published:
        _publish(step, name)
    else:
        step.delete(HOURS, name)
        step.clear(HOUR_PARTS, name)


def end(step: Step) -> None:
    step.put(ENDED, (), step.now_s)
    publish_if_ended(step)


def has_ended(step: Step) -> bool:
    return step.get(ENDED) == step.now_s


def publish_if_ended(step: Step) -> None:
    """On Kafka, a recording's windows can come after its end, when no alarm will ring."""
    if has_ended(step):
        for (name,), hour in step.scan(HOURS):
            if not hour.is_published:
                _publish(step, name)


def _add_part(step: Step, name: str, rows: Array) -> None:
    hour = step.get(HOURS, name) or Hour(parts=0, is_published=True)
    if hour.is_published:
        ends_s = min(max(int(name) + HOUR_S, step.now_s), step.now_s + HOUR_S)
        step.set_alarm((CAPACITY, HOUR, name), ends_s + _SETTLING_S)
    if hour.parts == _MAX_PARTS:
        rows, hour.parts = _summed(np.concatenate([_stored(step, name), rows])), 0
        step.clear(HOUR_PARTS, name)
    step.put(HOUR_PARTS, (name, str(hour.parts)), pack(rows))
    step.put(HOURS, name, Hour(hour.parts + 1, is_published=False))


def _publish(step: Step, name: str) -> None:
    rows = _summed(_stored(step, name))
    containers: dict[Ref, list[list[float]]] = defaultdict(list)
    for series, sums in zip(rows["series"].tolist(), (rows["sums"] / HOUR_S).tolist(), strict=True):
        page, row = divmod(series, PAGE_ROWS)
        for key in filter(None, (step.get(PAGES, str(page)) or Page()).keys[row : row + 1]):
            containers[Ref(*key[:3])].append(sums)
    by_namespace = defaultdict(list)
    for workload, averages in sorted(containers.items()):
        replicas, percents, memory_bytes = zip(*averages, strict=True)
        hour = WorkloadHour(
            kind=workload.short_kind,
            name=workload.name,
            replicas_avg=round(max(replicas), 3),
            cpu_avg_cores=round(sum(percents) / 100, 6),
            memory_avg_bytes=round(sum(memory_bytes)),
        )
        by_namespace[workload.namespace].append(hour)
    start = moment(int(name))
    for namespace, hours in by_namespace.items():
        step.emit(
            WorkloadUsage(cluster=step.source, namespace=namespace, start=start, workloads=hours)
        )
    step.put(HOURS, name, Hour(len(step.keys(HOUR_PARTS, name)), is_published=True))
    step.set_alarm((CAPACITY, HOUR, name), step.now_s + _KEPT_S)


def _stored(step: Step, name: str) -> Array:
    return unpack((part for _, part in step.scan(HOUR_PARTS, name)), _SUMS)


def _summed(rows: Array) -> Array:
    series, places = np.unique(rows["series"], return_inverse=True)
    summed = np.empty(len(series), _SUMS)
    summed["series"] = series
    summed["sums"] = np.transpose([np.bincount(places, column) for column in rows["sums"].T])
    return summed
