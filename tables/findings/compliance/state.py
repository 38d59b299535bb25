"""What is kept of a cluster's reports. No value grows with their number."""

import msgspec

from streams.fleet import State
from streams.policy_engines import Definition, Offence, Verdict
from tables.findings.compliance.reading import Counts
from tables.shelf import Shelf


class Report(msgspec.Struct, array_like=True, gc=False):
    """What a report or a constraint adds to the tallies, so that it can be taken out again."""

    uid: str
    version: int
    digest: bytes
    counts: dict[str, Counts]


class Tally(msgspec.Struct, gc=False):
    """One policy's results in all of the cluster's reports."""

    definition: Definition
    counts: list[int]
    held_until_s: float = 0
    """Results have vanished, and until then they may only be on their way back."""

    @property
    def state(self) -> State | None:
        counts = Counts(*self.counts)
        if counts.failed or counts.warned:
            return "nonCompliant"
        if counts.pending:
            return "pending"
        if counts.errors:
            return "unknown"
        return "compliant" if counts.passed else None


class Feed(msgspec.Struct, gc=False):
    """What the fleet agent has been told of the cluster as a whole, and when."""

    sent_s: float
    repeated_s: float
    confirmed_s: float
    """When a heartbeat last said that each kind of which we hold reports is being watched."""
    is_silent: bool = False
    namespaces: tuple[str, ...] = ()


# By kind, namespace and name.
REPORTS = Shelf("policy-report", Report)
# By the kinds of stored reports: when the cluster was last known to serve it.
KINDS = Shelf("policy-kind", float)
# By policy, and then the report's key.
OFFENCES = Shelf("policy-offences", list[Offence])
# Both by policy.
TALLIES = Shelf("policy-tally", Tally)
SENT = Shelf("policy-verdict", Verdict)
FEED = Shelf("policy-feed", Feed)
