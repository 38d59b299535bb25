"""The findings agent: what each record of the objects topic, and each alarm, leads to."""

from streams.envelope import Event
from streams.node_reports import PodWindows, PollerStatus
from streams.selection import Selection
from streams.topics import OBJECTS
from tables.findings.settings import FindingSettings
from tables.rules import Rules
from tables.shelf import Key
from tables.step import Step


class Findings(Rules):
    name = "findings"
    topic = OBJECTS
    guest_types = frozenset({PodWindows.event_type, PollerStatus.event_type})

    def __init__(self, settings: FindingSettings, selection: Selection) -> None:
        self._settings = settings
        self._selection = selection

    def apply(self, step: Step, event: Event) -> None:
        step.count("processed")

    def alarm(self, step: Step, name: Key) -> None:
        raise NotImplementedError(name)
