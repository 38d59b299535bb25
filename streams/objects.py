"""What informers publish. Each item of a batch is also one line of a recording."""

from typing import Annotated, Any

import msgspec

from streams.records import Data, Name, Record
from streams.sources import Description
from streams.times import LATEST_S, Time
from streams.topics import OBJECTS

__all__ = [
    "Added",
    "Deleted",
    "Heartbeat",
    "Listed",
    "Logs",
    "Modified",
    "ObjectBatch",
    "ObjectEvent",
]

# etcd holds 1.5 MiB of an object by default; JSON escapes can make 6 MB of that.
MAX_ITEM_BYTES = 8 * 2**20
# One step handles a whole batch. Our informers send 500 at most.
MAX_ITEMS = 10_000

SnapshotAge = Annotated[float, msgspec.Meta(ge=0, le=LATEST_S)] | None


class _Item(Data, tag_field="type", kw_only=True):
    time: Time
    """When the producer saw it."""


class ObjectEvent(_Item, kw_only=True):
    object: dict[str, Any]
    """With `kind` and `apiVersion`, and without anything secret."""


class Added(ObjectEvent, tag="ADDED", kw_only=True):
    listing: str | None = None
    """The list that returned the object; absent when a watch saw it created."""


class Modified(ObjectEvent, tag="MODIFIED", kw_only=True):
    pass


class Deleted(ObjectEvent, tag="DELETED", kw_only=True):
    pass


class Listed(_Item, tag="LISTED", kw_only=True):
    """A list has finished: whatever of this kind and scope it left out no longer exists."""

    listing: str
    api_version: str
    kind: Name
    namespace: str | None = None
    count: int
    """How many objects it returned, so that a list with a lost part deletes nothing."""
    resource_version: str = ""
    """The list's own, which tells an object that is gone from one that was created since."""


class Heartbeat(_Item, tag="HEARTBEAT", kw_only=True):
    """The watcher is running and can reach its API server."""

    watcher: Description | None = None
    policy_kinds: dict[str, bool] | None = None
    """The cluster's kinds of policy report and constraint, and whether each is listed and watched
    now. An API group stands for its kinds until they are known."""


class Logs(_Item, tag="LOGS", kw_only=True):
    """The last lines of a container that crashed."""

    namespace: Name
    pod: Name
    container: Name
    lines: list[str]


Item = Added | Modified | Deleted | Listed | Heartbeat | Logs


class ObjectBatch(Record, kw_only=True):
    topic = OBJECTS
    event_type = "io.fleetstream.objects"

    cluster: Name
    items: Annotated[list[Item], msgspec.Meta(max_length=MAX_ITEMS)]
    snapshot_age_seconds: SnapshotAge = None
    """For objects saved with no time: how much later than their `time` that may have been."""

    @property
    def subject(self) -> str:
        return self.cluster
