"""Tells the history when nobody was listening to a hub.

To the rules that time is no silence, so they publish nothing. But nothing is known of it either.
The records made here reach only the history.
"""

from math import inf

from msgspec.structs import replace

from fleetstream.datadir.database import Database
from streams.envelope import Message
from streams.fleet import NO_HUB
from streams.times import moment
from tables.clocks import LIVE
from tables.findings.compliance.state import FEED
from tables.fleet.hubs import LIVENESS
from tables.machine import Machine
from tables.table import Table

_UNKNOWN = "unknown-hubs"


class Downtime:
    """Follows the hubs that were active when the last run ended, until each is heard again.

    A live one is known for as long as that run listened. A recorded one is known for `silent_s`
    after its last message, since the next recording may take up where that one ended.
    """

    def __init__(self, database: Database, fleet: Machine, silent_s: float) -> None:
        self._database = database
        self._table = fleet.table
        self._unheard = {
            name: liveness.hub
            for (name,), liveness in LIVENESS.scan(fleet.table)
            if liveness.hub.status == "active"
        }
        listened_to_s = database.notes("directory").get("listened-to", 0)
        unknown = database.notes(_UNKNOWN)
        # By hub: when to tell the history, and since when nothing is known.
        self._untold: dict[str, tuple[float, float]] = {}
        for name in sorted(self._unheard.keys() - unknown.keys()):
            seen_s = self._unheard[name].last_seen.timestamp()
            is_live = fleet.clocks[name].recording == LIVE
            since_s = max(seen_s, listened_to_s) if is_live else seen_s + silent_s
            self._untold[name] = (-inf if is_live else since_s, since_s)

    def listening(self, now_s: float) -> None:
        self._database.note("directory", "listened-to", now_s)

    def reach(self, time_s: float) -> list[Message]:
        """Call it before a record of that time is applied."""
        messages = []
        for name, (due_s, since_s) in list(self._untold.items()):
            if due_s <= time_s:
                del self._untold[name]
                self._database.note(_UNKNOWN, name, since_s)
                hub = replace(self._unheard[name], status="inactive", last_seen=moment(since_s))
                messages.append(hub.to_message(since_s))
        return messages

    def after_hub_event(self) -> list[Message]:
        messages = []
        for name, was in list(self._unheard.items()):
            liveness = LIVENESS.get(self._table, name)
            if liveness and liveness.hub == was:
                continue
            del self._unheard[name]
            if self._untold.pop(name, None):
                continue
            self._database.note(_UNKNOWN, name, None)
            # Of one that has fallen silent or been forgotten, the rules have told.
            if liveness and (hub := liveness.hub).status == "active":
                messages.append(hub.to_message(hub.last_seen.timestamp()))
        return messages

    def after_objects(self, findings: Table, cluster: str) -> list[Message]:
        """A heartbeat that confirms the cluster's reports is no news to the fleet agent, which
        may hear nothing for two minutes more."""
        if NO_HUB not in self._unheard or (feed := FEED.get(findings, cluster)) is None:
            return []
        if feed.confirmed_s <= self._database.notes(_UNKNOWN).get(NO_HUB, inf):
            return []
        self._database.note(_UNKNOWN, NO_HUB, None)
        hub = replace(self._unheard.pop(NO_HUB), last_seen=moment(feed.confirmed_s))
        return [hub.to_message(feed.confirmed_s)]
