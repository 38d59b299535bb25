"""What is remembered for capacity. Fields are stored by position: add at the end."""

from typing import NamedTuple

import msgspec
import numpy as np

from tables.findings.state import Ref, Resources
from tables.shelf import Shelf

# The first part of every alarm's name.
CAPACITY = "capacity"
# A page of sketches stays under 1 MiB with every bucket in use.
PAGE_ROWS = 128
NO_SERIES = -1

# The columns of a window. Memory is the working set, and an unknown figure is NaN.
CPU_AVG, CPU_MAX, MEMORY_AVG, MEMORY_MAX, SHARE = range(5)
FIGURES = np.dtype(("<f8", 5))
SLOT = np.dtype("<u2")
# For each slot, digests of its pod's namespace and workload.
GROUPS = np.dtype([("namespace", "<u8"), ("workload", "<u8")])
# For each pod with a label: its slot, and a digest of the value.
LABELLED = np.dtype([("slot", "<u2"), ("value", "<u8")])
# For each slot: a container's series, its pod's age, and its `Resources` with 0 for none.
DECLARED = np.dtype([("series", "<i4"), ("created_s", "<f8"), ("resources", "<f8", 4)])


class _Row(msgspec.Struct, array_like=True, gc=False):
    pass


class Window(_Row):
    """One node over one usage window."""

    start_s: float
    end_s: float
    closed_s: float
    """When it counts from, on this cluster's clock."""
    cpu_percent: float | None
    memory_bytes: float | None
    pod_slots: bytes
    pods: bytes
    """Packed `FIGURES`, a row for each of the slots."""
    container_slots: bytes
    containers: bytes


class Node(_Row):
    """What each of its windows needs, which is little while its pods stay the same."""

    reported: bytes = b""
    """A digest of the pods and containers in its last window."""
    pod_slots: bytes = b""
    container_slots: bytes = b""
    owner_changes: int = 0
    """How many of the cluster's its roster reflects."""
    unfolded: dict[int, bool] = {}
    """By place in the ring: whether that window revises one that was folded."""


class Slot(NamedTuple):
    """A pod or, with `container`, one of its containers."""

    namespace: str
    name: str
    uid: str
    container: str = ""


class Description(_Row):
    """A pod, as far as the watcher has shown it."""

    workload: Ref
    labels: dict[str, str]
    """Its own, its workload's and its namespace's."""
    owner: Ref | None = None
    family: Ref | None = None
    created_s: float = 0
    resources: dict[str, Resources] = {}
    """By container."""
    kills: dict[str, float] = {}
    """By container: when it was last killed for lack of memory."""


class Member(_Row):
    slot: Slot
    pod: Description | None = None
    """Only in a pod's own slot."""
    series: int = NO_SERIES


class Groups(_Row):
    """A roster as rankings read it."""

    slots: bytes
    labels: dict[str, bytes]


class Owners(_Row):
    """A roster as folding reads it."""

    declared: bytes
    digests: bytes
    """Of the objects that its descriptions were read from, other than pods."""


class Period(_Row):
    end_s: float
    nodes: int
    """How many hold a window of it."""
    last_report: int


class Tally(_Row):
    reports: int = 0
    periods: dict[float, Period] = {}
    """By start."""
    owner_changes: int = 0


class Backlog(_Row):
    """Both are in order of arrival."""

    nodes: list[str] = []
    """Those that are due to be folded."""
    pages: dict[int, int] = {}
    """Those that are to be merged, with their number of parcels."""
    waiting_until_s: dict[int, float] = {}
    """For those of them that can wait for more parcels."""


class Parcel(_Row):
    """What one fold has for one page."""

    samples: bytes
    sightings: bytes


class SeriesKey(NamedTuple):
    namespace: str
    kind: str
    name: str
    container: str


class Series(_Row):
    """One container of a workload, across its pods."""

    number: int
    """Its page times `PAGE_ROWS`, plus its row."""
    heard_s: float
    """When it was numbered, or got windows that were dated long before."""
    created_s: float = -1
    """Of the newest pod, which the next two are from."""
    family: Ref | None = None
    labels: dict[str, str] = {}
    kills: dict[float, float] = {}
    """By time, the limit at which it ran out of memory, or 0 if it had none."""
    containers: list[str] = []
    """All those of the newest pod."""


class Page(_Row):
    keys: list[SeriesKey | None] = []
    newest: bytes = b""
    """The sighting of each series' newest pod."""


class Day(_Row):
    """Of a page's series."""

    totals: bytes
    sketches: bytes


class Hour(_Row):
    parts: int
    is_published: bool


class Sizing(_Row):
    """A series as it is served."""

    key: tuple[str, str, str, str]
    """A `SeriesKey` whose kind has no API group."""
    group: str
    labels: bytes
    """As JSON, which only a filter decodes."""
    waste_rank: str
    risk_rank: str
    item: bytes


# By node and place in its ring.
RING = Shelf("node-window", Window)
# By node.
NODES = Shelf("measured-node", Node)
ROSTERS = Shelf("roster", list[Member | None])
GROUPINGS = Shelf("roster-groups", Groups)
OWNERS = Shelf("roster-owners", Owners)
# By node: its pods that have changed since they were described.
CHANGED_PODS = Shelf("changed-pods", list[str])
# By the uid that the kubelet reports: deleted pods whose last windows may be yet to come.
DEPARTED = Shelf("departed-pod", Description)
# Short digests of the latest owners and namespaces to have changed, oldest first.
CHANGED_OWNERS = Shelf("changed-owners", bytes)
TALLY = Shelf("window-tally", Tally)
BACKLOG = Shelf("fold-backlog", Backlog)
SERIES = Shelf("series", Series)
# For each page, how many of its rows are in use.
PAGE_SIZES = Shelf("series-page-sizes", list[int])
# By page; and within it by number of arrival, and by UTC day.
PAGES = Shelf("series-page", Page)
SIZINGS = Shelf("sizings", list[Sizing])
SIZED = Shelf("sizing-count", int)
PARCELS = Shelf("series-parcel", Parcel)
DAYS = Shelf("series-day", Day)
# By start; and within it by number of arrival.
HOURS = Shelf("usage-hour", Hour)
HOUR_PARTS = Shelf("usage-hour-part", bytes)
# When its last recording ended.
ENDED = Shelf("recording-end", float)
