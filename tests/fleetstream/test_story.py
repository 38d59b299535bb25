"""The generated story shows what its description promises, and no noise."""

import pytest

from fleetstream.example import story
from streams.dead_letters import Place
from streams.intake import admit
from streams.topics import CLUSTERS, FINDINGS, HUBS
from tables.fleet.queries import counts
from tests.support.fleet import FleetTimeline
from tests.support.timeline import START_S, STORY


@pytest.fixture(scope="module")
def played():
    timeline = FleetTimeline()
    for event in story.events():
        timeline.send_message(event.time_s - START_S, admit(event, Place(file="story"), STORY))
    timeline.end()
    return timeline


def test_it_is_the_same_each_time_in_time_order_and_small():
    events = list(story.events())
    times_s = [event.time_s for event in events]
    assert events == list(story.events())
    assert times_s == sorted(times_s)
    assert times_s[-1] == story.END_S
    assert len({event.id for event in events}) == len(events) < 2000


def test_every_event_is_used(played):
    assert played.outputs.refusals == []
    assert played.counts == {}


def test_one_hub_falls_silent_and_only_once(played):
    statuses = [(hub["hub"], hub["status"]) for hub in played.outputs.on(HUBS)]
    assert statuses == [
        ("hub-america", "active"),
        ("hub-europe", "active"),
        ("hub-stores", "active"),
        ("hub-stores", "inactive"),
    ]


def test_one_import_finishes_one_sticks_and_one_cluster_is_detached(played):
    clusters = {each["name"]: each for each in played.outputs.latest(CLUSTERS).values()}
    others = {name: each["phase"] for name, each in clusters.items() if each["phase"] != "Imported"}
    assert len(clusters) == 40
    assert others == {"prod-fra-04": "Importing", "dev-weu-03": "Detached"}
    assert clusters["prod-use1-06"]["importSeconds"] == 74


def test_it_ends_with_these_problems(played):
    firing = [
        (each["reason"], each["resource"]["name"])
        for each in played.outputs.latest(FINDINGS).values()
        if each["status"] == "firing"
    ]
    assert sorted(firing) == [
        ("ClusterUnavailable", "prod-weu-02"),
        ("ComplianceFlapping", "ingress-tls"),
        ("HubSilent", "hub-stores"),
        ("ImportStuck", "prod-fra-04"),
        ("PolicyViolated", "audit-forwarding"),
        ("PolicyViolated", "cluster-admins"),
        ("PolicyViolated", "etcd-encryption"),
        ("PolicyViolated", "pod-security"),
        ("PolicyViolated", "resource-quotas"),
        ("PolicyViolated", "time-sync"),
    ]


def test_every_violation_says_why(played):
    assert all(
        "reports: NonCompliant; " in each["message"] for each in played.findings("PolicyViolated")
    )


def test_compliance_improves_over_three_days(played):
    days = counts.merge(counts.daily_counts(played.state, "label:vendor"))
    violations = [day.non_compliant for day in days]
    assert len(violations) == 3
    assert violations == sorted(violations, reverse=True)
