"""What the findings agent publishes of workloads' usage, for keeping."""

from streams.records import Data, Record
from streams.times import Time, format_time
from streams.topics import WORKLOAD_USAGE

__all__ = ["WorkloadHour", "WorkloadUsage"]


class WorkloadHour(Data, kw_only=True, gc=False):
    """All of a workload's pods together. One that was measured for half the hour counts half."""

    kind: str
    name: str
    replicas_avg: float
    cpu_avg_cores: float
    memory_avg_bytes: int
    """The working set."""


class WorkloadUsage(Record, kw_only=True):
    """A namespace over the hour from `start`. It is published again if windows come late."""

    topic = WORKLOAD_USAGE
    event_type = "io.fleetstream.workload-usage"

    cluster: str
    namespace: str
    start: Time
    workloads: list[WorkloadHour]

    @property
    def subject(self) -> str:
        return f"{self.cluster}/{self.namespace}/{format_time(self.start.timestamp())}"
