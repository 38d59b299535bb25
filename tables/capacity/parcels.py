"""Regroups nodes' windows by workload: many nodes go in, and a parcel for each page comes out."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from streams.times import DAY_S, HOUR_S
from tables.capacity import sketch
from tables.capacity.columns import Array, joined, pack, starts, unpack
from tables.capacity.state import (
    CPU_AVG,
    DECLARED,
    FIGURES,
    MEMORY_MAX,
    NO_SERIES,
    PAGE_ROWS,
    SLOT,
    Parcel,
    Window,
)
from tables.findings.state import Resources

# One container's average CPU in one window.
SAMPLE = np.dtype([("row", "u1"), ("day", "<u4"), ("bucket", "<u2")])
# All else of one container, over its windows of one day. Adding one twice changes nothing.
SIGHTING = np.dtype(
    [
        ("row", "u1"),
        ("day", "<u4"),
        # A bit for each hour of the day.
        ("hours", "<u4"),
        ("first_s", "<f8"),
        ("last_s", "<f8"),
        ("peak_bytes", "<f8"),
        ("created_s", "<f8"),
        ("resources", "<f8", 4),
    ]
)


class Unfolded(NamedTuple):
    node: int
    """Its place among the nodes that are folded together."""
    window: Window
    is_revision: bool
    """Its samples have been counted, so only its peaks are news."""


def container_rows(
    declarations: Sequence[bytes], windows: Sequence[Unfolded]
) -> tuple[Array, Array, Array, Array]:
    """`declarations` has each node's `DECLARED`. Returns them joined and, for each container in
    each window, its place among them, its `FIGURES` and its window's place."""
    declared, slot_counts = joined(declarations, DECLARED)
    slots, counts = joined([each.window.container_slots for each in windows], SLOT)
    figures = unpack((each.window.containers for each in windows), FIGURES)
    whose = np.repeat(np.arange(len(windows)), counts)
    containers = starts(slot_counts)[[each.node for each in windows]][whose] + slots
    return declared, containers, figures, whose


def parcels(
    declarations: Sequence[bytes], windows: Sequence[Unfolded]
) -> Iterator[tuple[int, Parcel]]:
    declared, containers, figures, whose = container_rows(declarations, windows)
    cpu, peak = figures[:, CPU_AVG], figures[:, MEMORY_MAX]
    series = declared["series"][containers]
    kept = np.flatnonzero((series != NO_SERIES) & ~(np.isnan(cpu) & np.isnan(peak)))
    if not len(kept):
        return
    start_s, end_s = np.array([(each.window.start_s, each.window.end_s) for each in windows]).T
    days = (start_s // DAY_S).astype(np.int64)
    kept = kept[np.lexsort((days[whose[kept]], containers[kept], series[kept]))]
    cpu, peak, series, containers, whose = (a[kept] for a in (cpu, peak, series, containers, whose))
    days = days[whose]

    firsts = np.flatnonzero(np.diff(containers, prepend=-1) | np.diff(days, prepend=-1))
    sightings = np.empty(len(firsts), SIGHTING)
    sightings["row"], sightings["day"] = series[firsts] % PAGE_ROWS, days[firsts]
    sightings["hours"] = np.bitwise_or.reduceat(_hours(start_s, end_s)[whose], firsts)
    sightings["first_s"] = np.minimum.reduceat(start_s[whose], firsts)
    sightings["last_s"] = np.maximum.reduceat(end_s[whose], firsts)
    sightings["peak_bytes"] = np.fmax.reduceat(peak, firsts)
    for field in ("created_s", "resources"):
        sightings[field] = declared[field][containers[firsts]]

    is_new = ~np.array([each.is_revision for each in windows])[whose] & ~np.isnan(cpu)
    samples = np.empty(is_new.sum(), SAMPLE)
    samples["row"], samples["day"] = series[is_new] % PAGE_ROWS, days[is_new]
    samples["bucket"] = sketch.buckets_of(cpu[is_new])

    pages = np.unique(series[firsts] // PAGE_ROWS)
    by_page = (_split(samples, series[is_new], pages), _split(sightings, series[firsts], pages))
    yield from zip(pages.tolist(), map(Parcel, *by_page), strict=True)


def unmeasured(series: int, at_s: float, created_s: float, resources: Resources) -> Parcel:
    """For a container that is known to have run then, but gave no figures."""
    row = series % PAGE_ROWS, int(at_s // DAY_S), 0, np.inf, at_s, np.nan, created_s, resources
    return Parcel(b"", pack(np.array([row], SIGHTING)))


def _hours(start_s: Array, end_s: Array) -> Array:
    first = start_s % DAY_S // HOUR_S
    past = np.minimum(np.ceil((start_s % DAY_S + end_s - start_s) / HOUR_S), 24)
    hours: Array = (2**past - 2**first).astype(np.uint32)
    return hours


def _split(rows: Array, series: Array, pages: Array) -> list[bytes]:
    bounds = np.searchsorted(series, pages * PAGE_ROWS).tolist()
    return [pack(rows[a:b]) for a, b in zip(bounds, [*bounds[1:], len(rows)], strict=True)]
