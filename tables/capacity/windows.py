"""Each node's ring of windows, and the period that all of a cluster's rankings are for."""

from collections.abc import Iterable, Iterator

import numpy as np
from msgspec.structs import astuple

from streams.node_reports import PodWindows
from tables.capacity.columns import pack, unpack
from tables.capacity.state import (
    CPU_AVG,
    CPU_MAX,
    FIGURES,
    MEMORY_AVG,
    RING,
    ROSTERS,
    SHARE,
    SLOT,
    Member,
    Node,
    Period,
    Tally,
    Window,
)
from tables.findings.state import Used
from tables.step import Step

# A prime, so that a node polled every few windows still uses all of it.
RING_SIZE = 11
# In a finding.
SHOWN_WINDOWS = 10
# Digits that are only noise do not compress. These are powers of two, so they leave zero bits.
_CPU_STEPS_PER_PERCENT = 1024
CPU_DECIMALS = 3
_MAX_FIGURE = 2.0**53
# A period can be chosen until each node has had the time to send so many more.
_FILLING_WINDOWS = 2


def place_of(start_s: float, end_s: float) -> int:
    return int(start_s // (end_s - start_s)) % RING_SIZE


def window_of(report: PodWindows, node: Node, times_s: tuple[float, float, float]) -> Window:
    """`node` must have the slots of this report."""
    shares = report.shares or [1] * len(report.pods)
    flat: list[float | None] = []
    for pod, share in zip(report.pods, shares, strict=True):
        flat += (*astuple(pod)[-SHARE:], share)
    own_shares = report.container_shares or [shares[each.pod] for each in report.containers]
    for each, share in zip(report.containers, own_shares, strict=True):
        flat += (*astuple(each)[-SHARE:], share)
    rows = np.array(flat, FIGURES.base).reshape(-1, *FIGURES.shape)
    np.minimum(np.maximum(rows, 0, out=rows), _MAX_FIGURE, out=rows)
    pods, containers = rows[: len(report.pods)], rows[len(report.pods) :]
    # A pod's average CPU stays as it was published.
    for cpu in (rows[:, CPU_MAX], containers[:, CPU_AVG]):
        cpu[:] = np.rint(cpu * _CPU_STEPS_PER_PERCENT) / _CPU_STEPS_PER_PERCENT
    rows[:, MEMORY_AVG] = np.rint(rows[:, MEMORY_AVG])
    load = report.cpu_avg_percent, report.working_set_avg_bytes
    return Window(
        *times_s, *load, node.pod_slots, pack(pods), node.container_slots, pack(containers)
    )


def of_pod(step: Step, node: str, uid: str) -> Iterator[tuple[Window, dict[str, Used]]]:
    """Oldest first, with the figures by container. The whole pod's are under the empty name."""
    return pod_rows(step.get(ROSTERS, node) or (), (each for _, each in step.scan(RING, node)), uid)


def pod_rows(
    roster: Iterable[Member | None], ring: Iterable[Window], uid: str
) -> Iterator[tuple[Window, dict[str, Used]]]:
    """As `of_pod`. The ring is read only if the pod is in the roster."""
    names = {
        slot: each.slot.container
        for slot, each in enumerate(roster)
        if each and each.slot.uid == uid
    }
    for window in sorted(ring if names else (), key=lambda each: each.start_s):
        slots = np.frombuffer(window.pod_slots + window.container_slots, SLOT).tolist()
        rows = unpack([window.pods, window.containers], FIGURES)
        found = {names[slot]: rows[n].tolist() for n, slot in enumerate(slots) if slot in names}
        if found:
            yield window, {name: _used(row) for name, row in found.items()}


def count(tally: Tally, window: Window) -> None:
    tally.reports += 1
    period = tally.periods.setdefault(window.start_s, Period(window.end_s, 0, 0))
    period.nodes, period.last_report = period.nodes + 1, tally.reports


def discount(tally: Tally, window: Window) -> None:
    period = tally.periods[window.start_s]
    period.nodes -= 1
    if not period.nodes:
        del tally.periods[window.start_s]


def ranked_period(tally: Tally) -> tuple[float, float] | None:
    """The one with the most nodes among those that reports came for lately, and then the latest.

    So one that is still filling is passed over, and a node that has died delays the next by two
    windows. It reads no clock, so it also holds for a backlog, a skewed node or a recording.
    """
    most = max((period.nodes for period in tally.periods.values()), default=0)
    recent = [
        (period.nodes, start_s, period.end_s)
        for start_s, period in tally.periods.items()
        if tally.reports - period.last_report <= _FILLING_WINDOWS * most
    ]
    return max(recent)[1:] if recent else None


def _used(row: list[float]) -> Used:
    row[:MEMORY_AVG] = (round(cpu, CPU_DECIMALS) for cpu in row[:MEMORY_AVG])
    return Used(*(None if np.isnan(figure) else figure for figure in row[:SHARE]))
