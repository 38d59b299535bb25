"""The compliance dashboard's queries on the real PostgreSQL. Grafana itself is not run."""

import json
import re
import uuid
from contextlib import closing

import pytest

from deploy.grafana.generate import DIRECTORY
from fleetstream.history.database import Database
from tests.support.fleet import policy, replicated_event, status
from tests.support.history import Audited, write
from tests.support.timeline import START_S, at

DASHBOARD = json.loads((DIRECTORY / "compliance.json").read_text())
QUOTED = "it's"


@pytest.fixture(scope="module")
def database(postgresql):
    """Over 600 s: `a` violates from 60 to 180, and the other cluster from 300 on."""
    fleet = Audited()
    fleet.specs(0, [policy(standards="PCI")])
    fleet.delta(0, status(ok=["a", QUOTED]))
    fleet.delta(60, status(ok=[], bad="a"))
    fleet.replicated_events(60, replicated_event(60))
    fleet.delta(180, status(ok="a"))
    fleet.delta(300, status(ok=[], bad=[QUOTED]))
    with closing(Database(postgresql.create_database(f"t{uuid.uuid4().hex[:8]}"))) as database:
        database.migrate()
        write(database, fleet.outputs)
        yield database


def run(database, query, **chosen):
    """With the macros as Grafana documents them. A dropdown that is not `chosen` is at All."""
    variables = {each["name"]: each for each in DASHBOARD["templating"]["list"]}

    def sqlstring(found):
        quoted = ("'{}'".format(value.replace("'", "''")) for value in chosen.get(found[1], ()))
        return ",".join(quoted) or variables[found[1]]["allValue"]

    query = query.replace("$__unixEpochFrom()", str(int(START_S)))
    query = query.replace("$__unixEpochTo()", str(int(START_S) + 600))
    query = re.sub(r"\$\{(\w+):sqlstring\}", sqlstring, query).replace("%", "%%")
    with database.reading() as connection:
        return list(map(tuple, connection.exec_driver_sql(query)))


def panels(database, **chosen):
    queries = {panel["title"]: panel["targets"][0]["rawSql"] for panel in DASHBOARD["panels"]}
    return {title: run(database, query, **chosen) for title, query in queries.items()}


def test_every_panel_has_the_figures_of_the_story(database):
    found = panels(database)
    points = {(time - START_S, state): n for time, state, n in found.pop("Pairs by state")}
    violating = [points[second, "nonCompliant"] for second in (50, 60, 170, 180, 300, 600)]
    assert (violating, points[0, "compliant"]) == ([0, 1, 1, 0, 1, 1], 2)
    assert found == {
        "By standard": [("PCI", 65, 35, 0, 0)],
        "By policy": [("limits", 65, 35, 0, 0)],
        "By cluster": [(QUOTED, 50, 50, 0, 0), ("a", 80, 20, 0, 0)],
        "Time to remediate": [("limits", 1, 2, 2)],
        "Violations": [(at(300), "hub1", QUOTED, "limits", None)],
        "Policy events": [(at(60), "hub1", "a", "limits", "NonCompliant; no quota")],
    }


def test_the_dropdowns_offer_what_the_panels_can_be_narrowed_to(database):
    offered = {
        each["name"]: sorted(value for (value,) in run(database, each["query"]))
        for each in DASHBOARD["templating"]["list"]
    }
    assert offered == {"hub": ["hub1"], "cluster": ["a", QUOTED], "policy": ["limits"]}
    assert panels(database, **offered) == panels(database)
    assert panels(database, cluster=[QUOTED])["By policy"] == [("limits", 50, 50, 0, 0)]
    assert not any(panels(database, hub=["other"]).values())
