"""The API's intervals and reports, against a generated past that is walked second by second."""

import random
from collections import Counter, defaultdict
from statistics import mean

import pytest

from fleetstream.history import schema
from fleetstream.history.reading import pairs
from streams.times import parse_time
from tests.support.history_api import STATES, Past, served_history
from tests.support.timeline import START_S, stamp

FILTERS = [
    ({}, lambda _: True),
    ({"hub": "Hub-b"}, lambda pair: pair["hub"] == "Hub-b"),
    ({"cluster": "é"}, lambda pair: pair["cluster"] == "é"),
    ({"policy": "limits"}, lambda pair: pair["policy"] == "limits"),
    ({"policy": "ns-p3/limits"}, lambda pair: pair["policyId"] == "p3"),
    ({"policy": "ns-p1.limits"}, lambda pair: pair["policyId"] == "p1"),
    ({"policyId": "p4"}, lambda pair: pair["policyId"] == "p4"),
    ({"namespace": "ns-p2"}, lambda pair: pair["policyId"] == "p2"),
    ({"severity": "HIGH"}, lambda pair: pair["severity"] == "high"),
    ({"standard": "PCI"}, lambda pair: "PCI" in pair["standards"]),
    ({"category": "PCI"}, lambda pair: "PCI" in pair["categories"]),
    ({"label": "env=prod"}, lambda pair: pair["labels"].get("env") == "prod"),
    ({"label": 'env=prod,a"b.c=_'}, lambda pair: pair["labels"].get('a"b.c') == "_"),
]
GROUPS = {
    "standard": lambda pair: pair["standards"] or [""],
    "category": lambda pair: pair["categories"] or [""],
    "policy": lambda pair: [pair["policy"] or pair["policyId"]],
    "hub": lambda pair: [pair["hub"]],
    "cluster": lambda pair: [pair["cluster"]],
    "label:env": lambda pair: [pair["labels"].get("env", "")],
    'label:a"b.c': lambda pair: [pair["labels"].get('a"b.c', "")],
}
SAID = ("hub", "cluster", "policyId", "policy", "state", "labels", "standards", "severity")
PAST = Past(seed=16)


@pytest.fixture
async def api(history_url, history_database):
    PAST.store(history_database)
    async with served_history(history_url) as client:
        yield client


def said(pairs):
    return sorted(([pair[name] for name in SAID] for pair in pairs), key=lambda each: each[:3])


def span(item):
    until_s = parse_time(item["until"]) if item["until"] else schema.OPEN_S
    return parse_time(item["from"]), until_s


def holds(item, second):
    from_s, until_s = span(item)
    return from_s <= START_S + second < until_s


async def test_each_moment_has_the_pairs_and_states_of_the_model(api):
    for second in (-1, 0, *random.Random(1).sample(range(Past.SECONDS), 10), 10_000):
        items = await api.items("history/compliance", at=stamp(second))

        assert said(items) == said(PAST.at(second)), second
        assert all(holds(item, second) for item in items)


async def test_a_periods_intervals_cover_each_of_its_seconds_once(api):
    dice = random.Random(2)
    unknown = ({"state": "unknown,pending"}, lambda pair: pair["state"] in STATES[2:])
    for filters, admits in (*FILTERS, unknown):
        since = dice.randrange(Past.SECONDS - 30)
        seconds = range(since, since + 40)
        period = {"since": stamp(seconds.start), "until": stamp(seconds.stop)}

        items = await api.items("history/compliance", **period, **filters)

        assert items, filters
        assert all(any(holds(item, second) for second in seconds) for item in items)
        for second in seconds:
            found = said(item for item in items if holds(item, second))
            assert found == said(filter(admits, PAST.at(second))), (filters, second)


async def test_the_intervals_are_the_rows_of_the_sql_view_in_order(api, history_database):
    with history_database.reading() as connection:
        rows = connection.execute(schema.compliance.select()).all()

    items = await api.items("history/compliance", limit=1000)

    assert [
        (each["hub"], each["cluster"], each["policy"] or "", from_s, each["policyId"], until_s)
        for each in items
        for from_s, until_s in [span(each)]
    ] == sorted(
        (row.hub, row.cluster, row.policy or "", row.from_s, row.policy_id, row.until_s)
        for row in rows
    )


async def test_small_pages_and_those_cut_short_by_time_miss_nothing(api, monkeypatch):
    asked = {"at": stamp(100), "state": "nonCompliant"}
    whole = (await api.get("history/compliance", **asked))["items"]

    assert await api.items("history/compliance", **asked, limit=1) == whole
    monkeypatch.setattr(pairs, "SEARCH_S", 0)
    assert len((await api.get("history/compliance", **asked))["items"]) < len(whole)
    assert await api.items("history/compliance", **asked) == whole


async def test_time_whose_hub_periods_have_expired_is_not_called_compliant(api, history_database):
    periods = schema.hub_periods
    with history_database.writing() as connection:
        connection.execute(periods.delete().where(periods.c.until_s < schema.OPEN_S))

    items = await api.items("history/compliance", at=stamp(0))

    assert {item["hub"] for item in items} == {"unheard"}


def expected_report(by, seconds, admits):
    spent, took, lasting = defaultdict(Counter), defaultdict(list), Counter()
    for second in seconds:
        for pair in filter(admits, PAST.at(second)):
            key = (pair["hub"], pair["cluster"], pair["policyId"])
            began = PAST.violated(key, second)
            is_remedy = second < Past.SECONDS and PAST.states[key][second] == "compliant"
            for name in GROUPS[by](pair):
                group = (pair["hub"] if by == "cluster" else "", name)
                spent[group][pair["state"]] += 1
                if is_remedy and began is not None:
                    took[group].append(second - began)
                if second == seconds[-1] and PAST.violated(key, second + 1) is not None:
                    lasting[group] += 1
    for (hub, name), by_state in sorted(spent.items()):
        all_s, times = by_state.total(), took[hub, name]
        known_s = all_s - by_state["unknown"]
        yield {
            **({"hub": hub} if hub else {}),
            "group": name,
            "from": stamp(seconds.start),
            "until": stamp(seconds.stop),
            **{f"{state}Seconds": by_state[state] for state in STATES},
            **{f"{state}Share": by_state[state] / all_s for state in STATES},
            "compliantShareOfKnown": by_state["compliant"] / known_s if known_s else None,
            "remediations": len(times),
            "meanSecondsToRemediate": mean(times) if times else None,
            "maxSecondsToRemediate": max(times, default=None),
            "unremediated": lasting[hub, name],
        }


async def test_a_report_adds_up_the_models_seconds(api):
    dice = random.Random(3)
    cases = [(by, FILTERS[0], range(-10, Past.SECONDS + 10)) for by in ("standard", "label:env")]
    for by, filters in zip([*GROUPS] * 2, FILTERS, strict=False):
        since = dice.randrange(Past.SECONDS - 30)
        cases.append((by, filters, range(since, since + dice.randint(1, 80))))
    for by, (filters, admits), seconds in cases:
        period = {"since": stamp(seconds.start), "until": stamp(seconds.stop)}

        rows = await api.items("history/report", by=by, limit=2, **period, **filters)

        assert rows, (by, filters)
        assert rows == list(expected_report(by, seconds, admits)), (by, filters)
        if by not in ("standard", "category", "control"):  # A pair can be in several of those.
            lasting = await api.items(
                "history/compliance", unremediated="true", **period, **filters
            )
            assert len(lasting) == sum(row["unremediated"] for row in rows), (by, filters)


async def test_a_report_ends_now_and_all_its_pages_are_of_one_period(api, monkeypatch):
    now_s = [START_S + 40 * 86_400]
    monkeypatch.setattr("fleetstream.views.api.history.time", lambda: now_s[0])
    first = await api.get("history/report", by="hub", until="2030-01-01", limit=1)
    now_s[0] += 60

    rest = await api.get("history/report", by="hub", until="2030-01-01", cursor=first["next"])

    periods = [(row["from"], row["until"]) for row in first["items"] + rest["items"]]
    assert periods == [(stamp(10 * 86_400), stamp(40 * 86_400))] * 3
