"""What the fleet agent publishes of policies' Events."""

from typing import Literal

from streams.fleet import State
from streams.records import Data, Record
from streams.times import Time
from streams.topics import POLICY_EVENTS

__all__ = ["PolicyEventEntry", "PolicyEvents"]


class PolicyEventEntry(Data, kw_only=True, gc=False):
    kind: Literal["rootPolicy", "replicatedPolicy"]
    time: Time
    name: str
    count: int
    cluster: str | None = None
    reason: str
    message: str
    compliance: State | None = None


class PolicyEvents(Record, kw_only=True):
    """A policy's Events that are new in one message of its hub."""

    topic = POLICY_EVENTS
    event_type = "io.fleetstream.policy-events"

    hub: str
    policy_id: str
    events: list[PolicyEventEntry]
    retracted: list[Time] = []
    """The `rootPolicy` Events of these times have proved to be a deleted namesake's."""

    @property
    def subject(self) -> str:
        return f"{self.hub}/{self.policy_id}"
