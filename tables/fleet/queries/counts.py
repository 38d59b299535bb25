"""Pairs counted by state, for groups of policies or of clusters: now, and for each UTC day.

A hub yields its own part of each group. Grouped by `hub` or `cluster`, parts are whole and come in
key order. Otherwise the caller takes them all, from every partition, and adds them with `merge`.
"""

import datetime
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from functools import cache

import msgspec

from streams.errors import BadInput
from streams.records import Data
from tables.fleet.clusters import CLUSTERS
from tables.fleet.history import CURRENT, OPENING, WORST, Axis, Totals
from tables.fleet.queries.current import hubs, spec_of
from tables.fleet.queries.days import Day, days_of
from tables.shelf import Key, Shelf
from tables.table import Table

_SPEC_FIELDS = {"standard": "standards", "category": "categories", "control": "controls"}
_LABEL = "label:"
GROUPINGS = ("hub", "cluster", "policy", *_SPEC_FIELDS, _LABEL + "KEY")
# The group of policies without the annotation, and of clusters without the label.
UNGROUPED = ""


class Counts(Data, kw_only=True, gc=False):
    hub: str | None = None
    """Only where a group belongs to one hub."""
    group: str
    day: datetime.date | None = None
    compliant: int
    non_compliant: int
    pending: int
    unknown: int
    transitions: int | None = None
    stale: bool = False

    @property
    def key(self) -> Key:
        return (self.hub or "", self.group, self.day.isoformat() if self.day else "")


class _Labelled(msgspec.Struct):
    labels: dict[str, str] = {}


_LABELS = Shelf(CLUSTERS.name, _Labelled)


def is_in_key_order(by: str) -> bool:
    """Whether groups are whole as they come, so that a caller may stop at the end of its page."""
    return by in ("hub", "cluster", "policy")


def counts(
    table: Table, by: str, *, hub: str | None = None, after: Key | None = None
) -> Iterator[Counts]:
    """Raises `BadInput` unless `by` is among `GROUPINGS`."""
    axis = _axis(by)
    for owner in hubs(table, hub=hub):
        groups = _grouped(CURRENT.get(table, owner.hub, axis) or {}, _grouper(table, owner.hub, by))
        for group in sorted(groups):
            item = _counts(by, owner.hub, group, groups[group], stale=owner.stale)
            if after is None or item.key > after:
                yield item


def daily_counts(
    table: Table,
    by: str,
    *,
    hub: str | None = None,
    days: int | None = None,
    after: Key | None = None,
) -> Iterator[Counts]:
    """Each pair counts once a day, in its worst state. `days` limits history to the latest."""
    axis = _axis(by)
    for owner in hubs(table, hub=hub):
        start = after[:2] if after and is_in_key_order(by) else ()
        if owner.key < start[:1]:
            continue
        grouper = _grouper(table, owner.hub, by)
        daily = _daily_totals(table, owner.hub, axis, days_of(table, owner, days))
        grouped = [(day, _grouped(totals, grouper)) for day, totals in daily][::-1]
        names = sorted({group for _, groups in grouped for group in groups})
        for group in (name for name in names if (owner.hub, name) >= start):
            items = (
                _counts(by, owner.hub, group, groups[group], day=day.date, stale=day.stale)
                for day, groups in grouped
                if group in groups
            )
            yield from (item for item in items if after is None or item.key > after)


def merge(parts: Iterable[Counts]) -> list[Counts]:
    """Whole groups in key order. A group is stale if any part of it is."""
    whole: dict[Key, Counts] = {}
    for part in parts:
        total = whole.get(part.key)
        if total is None:
            whole[part.key] = msgspec.structs.replace(part)
            continue
        total.compliant += part.compliant
        total.non_compliant += part.non_compliant
        total.pending += part.pending
        total.unknown += part.unknown
        total.stale |= part.stale
        if total.transitions is not None:
            total.transitions += part.transitions or 0
    return [whole[key] for key in sorted(whole)]


def _axis(by: str) -> Axis:
    if by == "cluster" or (by.startswith(_LABEL) and by != _LABEL):
        return "cluster"
    if by not in GROUPINGS:
        raise BadInput(f"`by` is {by!r}, but must be one of {', '.join(GROUPINGS)}")
    return "policy"


def _grouper(table: Table, hub: str, by: str) -> Callable[[str], list[str]]:
    """Gives the groups of a policy or a cluster, by what it is like now."""

    @cache
    def groups(name: str) -> list[str]:
        if by in _SPEC_FIELDS:
            spec = spec_of(table, hub, name)
            return (getattr(spec, _SPEC_FIELDS[by]) if spec else []) or [UNGROUPED]
        if by.startswith(_LABEL):
            cluster = _LABELS.get(table, hub, name) or _Labelled()
            return [cluster.labels.get(by.removeprefix(_LABEL), UNGROUPED)]
        return [hub if by == "hub" else name]

    return groups


def _grouped(totals: Totals, grouper: Callable[[str], list[str]]) -> dict[str, list[list[int]]]:
    rows = defaultdict(list)
    for name, row in totals.items():
        for group in grouper(name):
            rows[group].append(row)
    return rows


def _daily_totals(
    table: Table, hub: str, axis: Axis, days: list[Day]
) -> Iterator[tuple[Day, Totals]]:
    """A day without a change was, all day, as the next day with one began."""
    next_changed, carried = None, CURRENT.get(table, hub, axis)
    for day in days:
        totals = WORST.get(table, hub, axis, day.key)
        if totals is not None:
            next_changed, carried = day, None
        elif carried is None and next_changed:
            carried = OPENING.get(table, hub, axis, next_changed.key)
        yield day, totals or carried or {}


def _counts(
    by: str,
    hub: str,
    group: str,
    rows: list[list[int]],
    *,
    stale: bool,
    day: datetime.date | None = None,
) -> Counts:
    compliant, unknown, pending, non_compliant, transitions = map(sum, zip(*rows, strict=True))
    return Counts(
        hub=hub if is_in_key_order(by) else None,
        group=group,
        day=day,
        compliant=compliant,
        non_compliant=non_compliant,
        pending=pending,
        unknown=unknown,
        transitions=transitions if day else None,
        stale=stale,
    )
