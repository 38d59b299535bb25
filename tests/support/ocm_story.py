"""Drives the hub agent's pure part, and the fleet's rules with what it says."""

import msgspec
import orjson

from producers.hub.objects import ROOT_POLICY_LABEL, KubernetesEvent, ManagedCluster, Policy
from producers.hub.reporter import Reporter
from producers.settings import HubSettings
from streams.dead_letters import Place
from streams.envelope import read_event
from streams.intake import admit
from tables.fleet.rules import Fleet
from tables.fleet.settings import FleetSettings
from tests.support.timeline import START_S, STORY, Timeline, stamp


def stored(obj, second=0, uid=None):
    """As the API server returns it."""
    metadata = obj["metadata"]
    given = {"uid": uid or f"uid-{metadata['name']}", "creationTimestamp": stamp(second)}
    return obj | {"metadata": given | metadata}


class Said(list):
    """CloudEvents, in order."""

    def of(self, event_type):
        return [event for event in self if event.type == event_type]

    def data(self, event_type):
        return [orjson.loads(event.data) for event in self.of(event_type)]

    def entries(self, event_type):
        return [entry for batch in self.data(event_type) for entry in batch]


class Story:
    def __init__(self, **settings):
        self._settings = HubSettings(**settings)
        self._timeline = Timeline(Fleet(FleetSettings()))
        self.outputs = self._timeline.outputs
        self.second = 0
        self.restart()

    def restart(self):
        self.reporter = Reporter("hub1", self._settings)

    def see(self, *objects):
        for obj in objects:
            shape, observe = self._reading(obj)
            observe(msgspec.convert(stored(obj), shape), START_S + self.second)

    def everything(self):
        return self._deliver(self.reporter.everything)

    def changes(self):
        return self._deliver(self.reporter.changes)

    def _reading(self, obj):
        if obj["kind"] == "Event":
            return KubernetesEvent, self.reporter.observe_event
        if obj["kind"] == "ManagedCluster":
            return ManagedCluster, self.reporter.observe_cluster
        if ROOT_POLICY_LABEL in obj["metadata"].get("labels", {}):
            return Policy, self.reporter.observe_replica
        return Policy, self.reporter.observe_policy

    def _deliver(self, report):
        """Five seconds later."""
        self.second += 5
        said = Said(map(read_event, report(START_S + self.second)))
        for event in said:
            self._timeline.send_message(self.second, admit(event, Place(file="story"), STORY))
        assert self.outputs.refusals == []
        return said
