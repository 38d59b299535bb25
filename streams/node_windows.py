"""What the node usage agent tells the cluster usage agent."""

from streams.records import Data, Name, Record
from streams.times import Time
from streams.topics import NODE_WINDOWS

# Values in the order of a list of metric names, which may grow only at its end. None is unknown.
Row = list[int | float | None]


class Averages(Data, array_like=True, gc=False):
    overall: Row
    namespaces: dict[str, Row]


class NodeWindow(Record, kw_only=True):
    """A node's share of a cluster window. A node sends its windows in order."""

    topic = NODE_WINDOWS
    event_type = "io.fleetstream.node-windows"

    cluster: Name
    hostname: Name
    start: Time
    end: Time
    revision: int
    averages: Averages
    replaces: Averages | None = None
    """The previous revision's averages, so that the cluster need not keep every node's share."""

    @property
    def subject(self) -> str:
        return self.cluster
