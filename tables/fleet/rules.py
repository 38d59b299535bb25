"""The fleet agent: routes each hub event and alarm to the rules for it."""

from streams.envelope import Event
from streams.topics import HUB_EVENTS
from tables.fleet.settings import FleetSettings
from tables.rules import Rules
from tables.shelf import Key
from tables.step import Step


class Fleet(Rules):
    name = "fleet"
    topic = HUB_EVENTS

    def __init__(self, settings: FleetSettings) -> None:
        self._settings = settings

    def apply(self, step: Step, event: Event) -> None:
        step.count("skipped")

    def alarm(self, step: Step, name: Key) -> None:
        raise NotImplementedError(name)
