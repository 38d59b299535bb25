"""Serves the API over a history database, and fills one with a generated past."""

import random
from contextlib import asynccontextmanager, closing
from functools import cache
from itertools import groupby, product

from devenv.processes import free_port
from fleetstream.example import demo
from fleetstream.history import schema
from fleetstream.history.database import Database, sqlite_url
from fleetstream.history.settings import HistorySettings
from fleetstream.history.writer import Writer
from fleetstream.runners.embedded_web import serving
from fleetstream.views.settings import WebSettings
from tests.support.timeline import START_S
from tests.support.web import Client, Story

STATES = ("compliant", "nonCompliant", "pending", "unknown")


@asynccontextmanager
async def served_history(url, replica=None, **settings):
    web = WebSettings(port=free_port(), **settings)
    async with serving(replica or Story().pipeline, web, history=HistorySettings(url=url)):
        yield Client(web.url)


class Past:
    """What was so in each second of a few minutes. The first reaches back, and the last lasts."""

    SECONDS = 200

    def __init__(self, seed):
        self._dice = random.Random(seed)
        hubs = ("hub-a", "Hub-b", "unheard")
        specs = [
            {"standards": standards, "categories": standards[:1], "severity": severity}
            for standards in ([], ["PCI"], ["NIST", "PCI"])
            for severity in ("low", "high")
        ]
        labels = [{}, {"env": "prod"}, {"env": "dev", 'a"b.c': "%"}, {"env": "prod", 'a"b.c': "_"}]
        self.names = {"p1": "limits", "p2": "quota", "p3": "limits", "p4": None}
        self.silent = {hub: self._varying([False, True], longest_s=40) for hub in hubs[:2]}
        self.specs = {key: self._varying(specs) for key in product(hubs, self.names)}
        self.clusters = list(product(hubs, ("c1", "c2", "é", "unlisted")))
        # None while it is detached.
        self.labels = {
            key: self._varying([*labels, None]) for key in self.clusters if key[1] != "unlisted"
        }
        # None while the policy is not placed there.
        self.states = {
            (hub, cluster, policy): self._varying([*STATES[:2], *STATES, None], longest_s=25)
            for (hub, cluster), policy in product(self.clusters, self.names)
        }

    def _varying(self, choices, longest_s=90):
        values = []
        while len(values) < self.SECONDS:
            others = [each for each in choices if [each] != values[-1:]]
            values += [self._dice.choice(others)] * self._dice.randint(1, longest_s)
        return values[: self.SECONDS]

    def at(self, second):
        """Each pair that counts in this second, with what an item would say of it."""
        if second < 0:
            return
        now = min(second, self.SECONDS - 1)
        for (hub, cluster, policy), states in self.states.items():
            labels = self.labels[hub, cluster][now] if (hub, cluster) in self.labels else {}
            if states[now] is None or labels is None:
                continue
            state = "unknown" if hub in self.silent and self.silent[hub][now] else states[now]
            names = {"hub": hub, "cluster": cluster, "policyId": policy}
            said = {"policy": self.names[policy], "state": state, "labels": labels}
            yield names | said | self.specs[hub, policy][now]

    def violated(self, pair, second):
        """The first second of the violation that had not been remediated before this second."""
        began = None
        for earlier, state in enumerate(self.states[pair][:second]):
            if state in ("compliant", None):
                began = None
            elif state == "nonCompliant" and began is None:
                began = earlier
        return began

    def store(self, database):
        policies = {key: number for number, key in enumerate(self.specs)}
        clusters = {key: number for number, key in enumerate(self.clusters)}
        rows = {
            schema.policies: [
                {"policy_key": key, "hub": hub, "policy_id": uid}
                | {"name": self.names[uid], "namespace": self.names[uid] and f"ns-{uid}"}
                for (hub, uid), key in policies.items()
            ],
            schema.clusters: [
                {"cluster_key": key, "hub": hub, "name": name}
                for (hub, name), key in clusters.items()
            ],
            schema.hub_periods: [
                {"hub": hub, "silent": silent} | span
                for hub, values in self.silent.items()
                for silent, span in _runs(values)
            ],
            schema.policy_periods: [
                {"policy_key": policies[key], "disabled": False, "controls": []} | spec | span
                for key, values in self.specs.items()
                for spec, span in _runs(values)
            ],
            schema.cluster_periods: [
                {"cluster_key": clusters[key], "labels": labels or {}, "detached": labels is None}
                | span
                for key, values in self.labels.items()
                for labels, span in _runs(values)
            ],
            schema.pair_states: [
                {"policy_key": policies[pair[::2]], "cluster_key": clusters[pair[:2]]}
                | {"state": state, "violated_s": self._violated_s(pair, state, span["from_s"])}
                | span
                for pair, values in self.states.items()
                for state, span in _runs(values, first_s=int(START_S))
                if state
            ],
        }
        with database.writing() as connection:
            for table, some in rows.items():
                connection.execute(table.insert(), some)

    def _violated_s(self, pair, state, from_s):
        began = self.violated(pair, from_s - int(START_S) + (state == "nonCompliant"))
        return None if began is None else int(START_S) + began


def _runs(values, first_s=0):
    second = 0
    for value, run in groupby(values):
        end = second + len(list(run))
        until_s = int(START_S) + end if end < len(values) else schema.OPEN_S
        yield value, {"from_s": int(START_S) + second if second else first_s, "until_s": until_s}
        second = end


@asynccontextmanager
async def served_demo(directory):
    """What `fleetstream demo` serves."""
    pipeline, outputs = _played_demo()
    with closing(Database(url := sqlite_url(directory / "history.db"))) as database:
        database.migrate()
        assert Writer(database).write(outputs) == {}
    async with served_history(url, pipeline, banner=demo.banner("default")) as client:
        yield client


@cache
def _played_demo():
    pipeline = Story().pipeline
    return pipeline, [out for each in demo.messages("default") for out in pipeline.feed(each, 0)]
