"""The history's routes over what the example wrote, on both databases."""

import csv
import io

import pytest

from streams.times import parse_time
from streams.topics import CHANGES, CLUSTERS, FINDINGS
from tests.support.history import write
from tests.support.history_api import served_history
from tests.support.web import example

ROUTES = ("compliance", "report", "findings", "changes", "imports")


@pytest.fixture
async def api(history_url, history_database):
    write(history_database, example().outputs)
    async with served_history(history_url) as client:
        yield client


async def test_each_list_is_the_same_in_small_pages_and_as_csv(api):
    for name in ROUTES:
        route, period = f"history/{name}", {"since": "2020-01-01"}
        items = await api.items(route, **period, limit=1000)
        sheet = await api.ask(f"/api/v1/{route}", params=period | {"format": "csv"})
        rows = list(csv.DictReader(io.StringIO(sheet.body.decode("utf-8-sig"))))
        assert len(rows) == len(items) > 0, route
        if route != "history/report":  # Its period ends now.
            assert await api.items(route, **period, limit=17) == items, route


async def test_an_import_has_its_clusters_stages_and_timeline(api):
    fields = ("phase", "importSeconds", "stages", "timeline")
    clusters = example().outputs.latest(CLUSTERS).values()
    published = {(c["hub"], c["name"]): [c.get("id"), *map(c.get, fields)] for c in clusters}

    items = await api.items("history/imports")

    served = {(i["hub"], i["cluster"]): [i.get("clusterId"), *map(i.get, fields)] for i in items}
    assert served == published
    detached = await api.items("history/imports", phase="Detached")
    assert detached == [item for item in items if item["until"]] != []


async def test_findings_and_changes_are_those_published_and_can_be_filtered(api):
    outputs = example().outputs
    findings, changes = await api.items("history/findings"), await api.items("history/changes")
    assert sorted((f["fingerprint"], f["startsAt"]) for f in findings) == sorted(
        {(f["fingerprint"], f["startsAt"]) for f in outputs.on(FINDINGS)}
    )
    assert sorted(c["message"] for c in changes) == sorted(
        c["message"] for c in outputs.on(CHANGES)
    )

    caused = next(each for each in findings if each.get("cause"))
    for route, items, filters in (
        ("findings", findings, {"status": "resolved"}),
        ("findings", findings, {"cause": caused["cause"]}),
        ("findings", findings, {"severity": "CRITICAL", "cluster": "default"}),
        ("changes", changes, {"operation": "UPDATE", "namespace": "shop", "kind": "Deployment"}),
    ):
        wanted = [i for i in items if all(i.get(name) == filters[name] for name in filters)]
        assert await api.items(f"history/{route}", **filters) == wanted != [], filters

    at_s = int(parse_time(at := changes[0]["time"]))
    assert await api.items("history/changes", at=at) == [c for c in changes if c["time"] == at]
    assert await api.items("history/findings", at=at) == [
        each
        for each in findings
        if parse_time(each["from"]) <= at_s
        and (each["until"] is None or at_s < parse_time(each["until"]))
    ]


async def test_without_a_database_each_route_says_how_to_turn_it_on():
    async with served_history(None) as api:
        for name in ROUTES:
            answer = await api.ask(f"/api/v1/history/{name}")
            assert (answer.status, "history.url" in answer.json["error"]) == (501, True)
