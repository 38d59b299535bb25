"""Takes windows in, and decides when they are folded into their workloads' history.

A node's pods belong to as many workloads, so doing that for each window would rewrite dozens of
sketches. Windows wait in the ring until several are there, nodes are folded by the hundred into
parcels, and a page's parcels are merged when its turn comes.
"""

from itertools import islice
from math import inf

import numpy as np
from msgspec.structs import replace

from streams.node_reports import PodWindows
from streams.times import MINUTE_S
from tables.capacity import history, hours, rosters, series, windows
from tables.capacity.parcels import Unfolded, parcels
from tables.capacity.state import (
    BACKLOG,
    CHANGED_OWNERS,
    DECLARED,
    NO_SERIES,
    NODES,
    OWNERS,
    PAGE_SIZES,
    RING,
    SIZED,
    TALLY,
    Backlog,
    Node,
    Tally,
    Window,
)
from tables.findings.cluster import Cluster
from tables.step import Step

# A node is due with so many windows, which leaves it a few more before the ring comes round.
_DUE_WINDOWS = 8
_NODES_PER_FOLD = 128
# A cluster's first windows are folded as they come, so that its figures show at once.
_EARLY_REPORTS = 128
# This merges the pages of 20,000 series in a quarter of an hour.
_PAGES_PER_TURN = 2
# For when time stands still, as behind a recording that has ended.
_MAX_PARCELS = 256
# So many pages cost little enough to merge for a single window.
_FEW_PAGES = 2
# More pages wait for so long, since a merge costs much the same however many parcels it takes.
_PAGE_WAIT_S = 30 * MINUTE_S


def add(cluster: Cluster, report: PodWindows, times_s: tuple[float, float, float]) -> bool:
    """`times_s` are those of a `Window`. False if the ring has passed it by."""
    step, name, (start_s, end_s, _) = cluster.step, report.hostname, times_s
    place = windows.place_of(start_s, end_s)
    replaced = step.get(RING, (name, str(place)))
    if replaced and replaced.start_s > start_s:
        return False
    tally = step.get(TALLY) or Tally()
    node = step.get(NODES, name) or Node()
    is_revision = replaced is not None and replaced.start_s == start_s
    if place in node.unfolded and not is_revision:
        _fold(step, [name])
    _update_roster(cluster, name, node, tally, report)

    window = windows.window_of(report, node, times_s)
    if replaced:
        windows.discount(tally, replaced)
    windows.count(tally, window)
    node.unfolded.setdefault(place, is_revision)
    step.put(RING, (name, str(place)), window)
    step.put(NODES, name, node)
    step.put(TALLY, (), tally)
    if len(node.unfolded) >= _DUE_WINDOWS or tally.reports <= _EARLY_REPORTS:
        _enqueue(step, name)
    return True


def remove(step: Step, name: str, expired: dict[str, Window], *, is_last: bool) -> None:
    """`expired` is by place in the ring."""
    tally = step.get(TALLY)
    if not expired or tally is None:
        return
    _fold(step, [name])
    for place, window in expired.items():
        step.delete(RING, (name, place))
        windows.discount(tally, window)
    if is_last:
        rosters.forget(step, name)
    step.keep(TALLY, (), tally if tally.periods else None)
    if not tally.periods:
        step.delete(CHANGED_OWNERS)


def take_turn(cluster: Cluster) -> None:
    step = cluster.step
    _fold(step, (step.get(BACKLOG) or Backlog()).nodes)
    _merge(cluster, _PAGES_PER_TURN, due_by_s=step.now_s)


def hurry(cluster: Cluster, name: str) -> None:
    """For a window that no turn may follow."""
    if len(cluster.step.get(PAGE_SIZES) or ()) <= _FEW_PAGES:
        _fold(cluster.step, [name])
        _merge(cluster, _FEW_PAGES)
        hours.publish_if_ended(cluster.step)
    elif max((cluster.step.get(BACKLOG) or Backlog()).pages.values(), default=0) >= _MAX_PARCELS:
        _merge(cluster, _PAGES_PER_TURN)


def finish(cluster: Cluster) -> None:
    """Leaves nothing waiting."""
    step = cluster.step
    tally, nodes = step.get(TALLY) or Tally(), dict(step.scan(NODES))
    for (name,), node in nodes.items():
        _update_roster(cluster, name, node, tally)
        step.put(NODES, name, node)
    names = iter(name for (name,) in nodes)
    while batch := list(islice(names, _NODES_PER_FOLD)):
        _fold(step, batch)
    series.sweep(step)
    _merge(cluster, None)
    hours.end(step)


def _update_roster(
    cluster: Cluster, name: str, node: Node, tally: Tally, report: PodWindows | None = None
) -> None:
    """A pod that is shown after its windows were folded has them folded now."""
    step = cluster.step
    late = rosters.update(cluster, name, node, tally, report)
    if late and (owners := step.get(OWNERS, name)):
        declared = np.frombuffer(owners.declared, DECLARED).copy()
        declared["series"][np.setdiff1d(np.arange(len(declared)), late)] = NO_SERIES
        folded = [
            Unfolded(0, window, is_revision=False)
            for (_, place), window in step.scan(RING, name)
            if node.unfolded.get(int(place), True)
        ]
        _post(step, [declared.tobytes()], folded)


def _enqueue(step: Step, name: str) -> None:
    backlog = step.get(BACKLOG) or Backlog()
    if name not in backlog.nodes:
        backlog.nodes.append(name)
        series.keep_backlog(step, backlog)
    if len(backlog.nodes) >= _NODES_PER_FOLD:
        _fold(step, backlog.nodes)


def _fold(step: Step, names: list[str]) -> None:
    declarations: list[bytes] = []
    unfolded = []
    for name in names:
        node, owners = step.get(NODES, name), step.get(OWNERS, name)
        if node and owners and node.unfolded:
            for place, is_revision in node.unfolded.items():
                if window := step.get(RING, (name, str(place))):
                    unfolded.append(Unfolded(len(declarations), window, is_revision))
            declarations.append(owners.declared)
            node.unfolded.clear()
            step.put(NODES, name, node)
    backlog, done = step.get(BACKLOG) or Backlog(), set(names)
    series.keep_backlog(step, replace(backlog, nodes=[n for n in backlog.nodes if n not in done]))
    _post(step, declarations, unfolded)


def _post(step: Step, declarations: list[bytes], unfolded: list[Unfolded]) -> None:
    if not unfolded:
        return
    hours.add(step, declarations, unfolded)
    backlog = step.get(BACKLOG) or Backlog()
    are_many = len(step.get(PAGE_SIZES) or ()) > _FEW_PAGES
    for page, parcel in parcels(declarations, unfolded):
        if are_many and page not in backlog.pages and _is_sized(step, page):
            backlog.waiting_until_s[page] = step.now_s + _PAGE_WAIT_S
        series.post(step, backlog, page, parcel)
    series.keep_backlog(step, backlog)


def _is_sized(step: Step, page: int) -> bool:
    """Whether all of the page's series have figures to show."""
    sizes = step.get(PAGE_SIZES) or []
    return page < len(sizes) and step.get(SIZED, str(page)) == sizes[page]


def _merge(cluster: Cluster, most: int | None, due_by_s: float = inf) -> None:
    backlog = cluster.step.get(BACKLOG) or Backlog()
    due = [page for page in backlog.pages if backlog.waiting_until_s.get(page, 0) <= due_by_s]
    for page in due[:most]:
        backlog.waiting_until_s.pop(page, None)
        history.merge(cluster, page, backlog.pages.pop(page))
    series.keep_backlog(cluster.step, backlog)
