"""Kyverno's reports and Gatekeeper's constraints, from the watch to pairs and findings."""

import random

import msgspec
import pytest

from fleetstream import topology
from fleetstream.config import Config
from producers.informers.policy_kinds import lighten
from streams import hub as wire
from streams import sources
from streams.errors import BadInput
from streams.fleet import NO_HUB, Hub
from streams.times import DAY_S
from streams.topics import CHANGES, CLUSTERS, COMPLIANCE, FINDINGS, HUB_EVENTS, HUBS, OBJECTS
from tables.findings.state import OBJECTS as STORED
from tables.fleet import hubs
from tables.fleet.rules import Fleet
from tables.fleet.settings import FleetSettings
from tests.support.policy_engines import (
    Watched,
    constraint,
    report,
    result,
    transitions,
    violations,
)
from tests.support.timeline import START_S, Timeline, stamp

REPORTS = "PolicyReport.wgpolicyk8s.io"


def cluster(**config):
    return Watched(Timeline(*topology.agents(msgspec.convert(config, Config))))


@pytest.fixture
def prod():
    return cluster()


def stored(story, topic):
    table = story.table(topic)
    return {path: table.get(path) for path in table.keys("", "\U0010ffff")}


def of_reports(story):
    return {k: v for k, v in stored(story, OBJECTS).items() if k.startswith("policy-")}


def states(outputs):
    return [state for _, _, state in transitions(outputs)]


@pytest.mark.parametrize(
    ("words", "expected"),
    [
        (["pass", "skip"], ["compliant"]),
        (["pass", "error", "fail"], ["nonCompliant"]),
        (["pass", "warn"], ["nonCompliant"]),
        (["pass", "error"], ["unknown"]),
        (["skip"], []),
    ],
)
def test_a_pair_has_the_state_of_its_worst_result(prod, words, expected):
    outputs = prod.put(0, *(report(f"web-{n}", word) for n, word in enumerate(words)))
    assert states(outputs) == expected


@pytest.mark.parametrize(
    ("api_version", "kind", "namespace"),
    [
        ("wgpolicyk8s.io/v1alpha2", "ClusterPolicyReport", None),
        ("openreports.io/v1alpha1", "Report", "shop"),
        ("openreports.io/v1alpha1", "ClusterReport", None),
    ],
)
def test_each_kind_of_report_is_read(prod, api_version, kind, namespace):
    obj = report("web", "fail", api_version=api_version, kind=kind, namespace=namespace)
    assert states(prod.put(0, obj)) == ["nonCompliant"]


def test_one_policy_on_two_clusters_is_one_row_and_one_finding(prod):
    test, category = Watched(prod.story, "test"), "Pod Security Standards (Baseline), Sample"
    prod.put(0, *(report(f"web-{n}", result("fail", category=category)) for n in range(30)))
    test.put(10, report("db", result("fail", severity="high", category="Other")))

    outputs = prod.story.outputs
    [row], [finding] = outputs.latest(COMPLIANCE).values(), violations(outputs)
    assert (row["hub"], row["policyId"], row["engine"]) == (NO_HUB, "no-latest", "kyverno")
    assert row["nonCompliant"] == finding["impact"]["clusters"] == ["prod", "test"]
    assert set(row["standards"]) == {"Pod Security Standards (Baseline)", "Sample", "Other"}
    assert (finding["severity"], finding["startsAt"]) == ("HIGH", stamp(0))
    assert finding["message"] == (
        "Non-compliant on prod, test. 31 violations, such as Pod shop/web-0 on prod: "
        "no-latest: fail"
    )
    quoted = [(e["cluster"], e["resource"]["name"]) for e in finding["context"]["events"]]
    assert quoted[:3] == [("prod", "web-0"), ("test", "db"), ("prod", "web-1")]
    assert "get clusterpolicy.kyverno.io/no-latest" in finding["nextSteps"][1]
    assert outputs.on(CHANGES) == outputs.on(HUBS) == outputs.on(CLUSTERS) == []


@pytest.mark.parametrize(
    ("message", "expected"),
    [
        ("skipping the rule evaluation as pre-existing violations are allowed", []),
        ("skipping modified resource as validation results have not changed", []),
        ("rule is skipped due to policy exception", ["compliant"]),
    ],
)
def test_a_violation_that_is_only_tolerated_is_not_remediated(prod, message, expected):
    prod.put(0, report("web", "fail"), report("db", "pass"))
    updated = lighten(report("web", result("skip", message=message)))
    assert states(prod.put(100, updated)) == expected


def test_a_namespaced_policy_is_apart_from_its_namesakes(prod):
    outputs = prod.put(0, report("web", result("fail", "shop/no-latest"), "pass"))
    rows = {row["policyId"]: (row.get("namespace"), row["name"]) for row in outputs.on(COMPLIANCE)}
    assert rows == {"shop/no-latest": ("shop", "no-latest"), "no-latest": (None, "no-latest")}
    assert "-n shop get policy.kyverno.io/no-latest" in violations(outputs)[0]["nextSteps"][1]


def test_the_resources_of_a_result_come_before_the_scope(prod):
    named = [{"kind": "Job", "namespace": "shop", "name": name} for name in "ab"]
    [finding] = violations(prod.put(0, report("all", result("fail", resources=named))))
    assert [event["resource"] for event in finding["context"]["events"]] == named


def test_a_policy_that_is_not_scored_pages_nobody(prod):
    [finding] = violations(prod.put(0, report("web", result("warn", severity="critical"))))
    assert finding["severity"] == "INFO"


def test_a_constraint_is_pending_until_audited_and_counts_beyond_its_capped_list(prod):
    prod.put(0, constraint())
    [finding] = violations(prod.put(60, constraint(total=250, listed=["b", "a"])))
    assert prod.put(120, constraint(total=250, listed=["a", "b"])) == []
    prod.put(180, constraint(total=0))
    prod.delete(240, constraint(total=0))

    assert "250 violations, such as Namespace a: it needs an owner" in finding["message"]
    assert "k8srequiredlabels.constraints.gatekeeper.sh/owners" in finding["nextSteps"][1]
    assert [(second, state) for second, _, state in transitions(prod.story.outputs)] == [
        (0, "pending"),
        (60, "nonCompliant"),
        (180, "compliant"),
        (240, None),
    ]
    assert prod.story.outputs.on(COMPLIANCE)[-1]["deleted"]


def scoped(action, point):
    actions = [{"action": action, "enforcementPoints": [{"name": point}]}]
    return {"enforcementAction": "scoped", "scopedEnforcementActions": actions}


@pytest.mark.parametrize(
    ("fields", "remediation", "state"),
    [
        ({}, "enforce", "compliant"),
        ({"spec": {"enforcementAction": "dryrun"}}, "inform", "compliant"),
        ({"spec": scoped("warn", "*")}, "inform", "compliant"),
        ({"spec": scoped("deny", "validation.gatekeeper.sh")}, "enforce", "unknown"),
        ({"byPod": [{"errors": [{"message": "bad"}]}]}, "enforce", "unknown"),
        (
            {"byPod": [{"enforced": True, "errors": [{"message": "no VAP"}]}]},
            "enforce",
            "compliant",
        ),
    ],
)
def test_a_constraint_without_violations(prod, fields, remediation, state):
    [row] = prod.put(0, constraint(total=0, **fields)).on(COMPLIANCE)
    assert (row["remediation"], row[state]) == (remediation, ["prod"])


def test_a_rollout_does_not_flap_and_a_deletion_counts_after_a_minute(prod):
    prod.put(0, report("db", "pass"), report("web-1", "fail"))
    prod.delete(100, report("web-1", "fail"))
    prod.put(140, report("web-2", "fail"))
    [finding] = violations(prod.story.wait_until(300))
    prod.delete(300, report("web-2", "fail"))
    prod.delete(400, report("db", "pass"))
    prod.story.wait_until(1000)

    assert (finding["startsAt"], "web-2" in finding["message"]) == (stamp(0), True)
    assert transitions(prod.story.outputs) == [
        (0, "prod", "nonCompliant"),
        (360, "prod", "compliant"),
        (460, "prod", None),
    ]


def test_a_result_that_turns_to_pass_counts_at_once(prod):
    prod.put(0, report("web", "fail"))
    outputs = prod.put(7, report("web", "pass"))
    assert transitions(outputs) == [(7, "prod", "compliant")]
    assert violations(outputs)[0]["endsAt"] == stamp(7)


def test_no_pair_is_compliant_before_its_listing_has_finished(prod):
    prod.page(0, "first", report("a", "pass", result("pass", "limits")))
    prod.page(20, "first", report("b", "fail"))
    prod.listed(22, "first", 2)
    prod.story.wait_until(60)
    assert transitions(prod.story.outputs) == [
        (20, "prod", "nonCompliant"),
        (25, "prod", "compliant"),
    ]


def test_a_relist_changes_nothing_but_for_what_it_leaves_out(prod):
    good, bad = report("a", "pass"), report("b", result("fail", timestamp={"seconds": 1}))
    prod.page(0, "first", good, bad)
    prod.listed(0, "first", 2)
    before = of_reports(prod.story)
    rescanned = report("b", result("fail", timestamp={"seconds": 2}))
    assert prod.page(50, "second", good, rescanned) + prod.listed(50, "second", 2) == []
    assert of_reports(prod.story) == before

    prod.page(100, "with a lost page", good)
    prod.listed(100, "with a lost page", 2)
    prod.page(200, "fourth", good)
    prod.listed(200, "fourth", 1)
    assert transitions(prod.story.wait_until(300)) == [(260, "prod", "compliant")]


def test_an_older_version_is_ignored_unless_it_is_listed(prod):
    old = report("web", "fail")
    old["metadata"]["resourceVersion"] = "1"
    prod.put(0, report("db", "pass"), report("web", "pass"))
    assert prod.put(10, old) == []
    assert states(prod.page(20, "after a restore", old)) == ["nonCompliant"]


def test_no_value_grows_with_the_reports_and_an_update_writes_only_its_own(prod):
    def largest():
        both = stored(prod.story, OBJECTS) | stored(prod.story, HUB_EVENTS)
        return max(map(len, both.values()))

    prod.put(0, *(report(f"web-{n:04}", "fail") for n in range(10)))
    few = largest()
    prod.put(10, *(report(f"web-{n:04}", "fail") for n in range(10, 2000)))
    prod.story.wait_until(60)
    before = of_reports(prod.story)
    prod.put(70, report("web-1000", "pass"))

    assert largest() < few + 10
    written = {key for key, _ in before.items() ^ of_reports(prod.story).items()}
    shelves = sorted(key.partition("\0")[0].removeprefix("policy-") for key in written)
    assert shelves == ["kind", "offences", "report", "tally"]
    assert list(STORED.keys(prod.story.table(OBJECTS))) == []
    assert len(prod.story.outputs.on(FINDINGS)) == 2


def test_the_pairs_follow_from_the_last_reports_whatever_came_before(prod):
    dice, last = random.Random(1), {}
    for second in range(0, 3000, 10):
        name, policies = f"web-{dice.randrange(3)}", dice.sample("abcd", dice.randrange(4))
        words = dice.choices(["pass", "fail", "warn", "error", "skip"], k=len(policies))
        last[name] = report(name, *map(result, words, policies))
        prod.put(second, last[name])
        if dice.random() < 0.3:
            prod.delete(second, last.pop(name))
        if second % 300 == 0:
            prod.story.end()
            fresh = cluster()
            fresh.put(0, *last.values())
            assert standing(prod.story.outputs) == standing(fresh.story.outputs)


def standing(outputs):
    rows = outputs.latest(COMPLIANCE).values()
    return (
        {r["name"]: r | {"changes": []} for r in rows if not r.get("deleted")},
        {f["message"] for f in violations(outputs) if f["status"] == "firing"},
    )


def test_a_silent_watchers_pairs_are_unknown_after_three_heartbeats(prod):
    test = Watched(prod.story, "test")
    prod.put(0, report("web", "fail", result("pass", "limits"), result("error", "broken")))
    test.put(0, report("web", "pass"))
    prod.beat(30)
    assert prod.story.wait_until(119) == []
    silent = {row["name"]: row for row in prod.story.wait_until(120).on(COMPLIANCE)}
    prod.story.wait_until(1000)
    back = {row["name"]: row for row in prod.beat(1000).on(COMPLIANCE)}

    assert [(row["unknown"], row["silent"]) for row in silent.values()] == [
        (["prod"], {"prod": stamp(30)})
    ] * 3
    assert silent["no-latest"]["compliant"] == ["test"]
    assert [row.get("silent") for row in back.values()] == [None] * 3
    assert back["no-latest"]["nonCompliant"] == back["limits"]["compliant"] == ["prod"]
    assert prod.story.outputs.on(HUBS) == []


def test_silences_neither_resolve_a_violation_nor_count_as_flapping(prod):
    prod.put(0, report("web", "fail"))
    for second in range(0, 2000, 100):
        prod.beat(second)

    outputs = prod.story.outputs
    assert states(outputs) == ["nonCompliant"] + ["unknown", "nonCompliant"] * 19
    assert [(f["reason"], f["status"]) for f in outputs.on(FINDINGS)] == [
        ("PolicyViolated", "firing")
    ]


def test_a_watcher_that_is_back_is_believed_once_it_has_listed(prod):
    prod.put(0, report("web", "pass"))
    prod.beat(0, {REPORTS: True})
    prod.beat(200, {"wgpolicyk8s.io": False})
    prod.page(210, "again", report("db", "pass"))
    prod.beat(230, {REPORTS: False})
    prod.page(240, "again", report("web", "fail"))
    prod.listed(240, "again", 2)
    prod.beat(260, {REPORTS: True})
    assert transitions(prod.story.outputs) == [
        (0, "prod", "compliant"),
        (90, "prod", "unknown"),
        (260, "prod", "nonCompliant"),
    ]


@pytest.mark.parametrize("failing", [{REPORTS: False}, {"wgpolicyk8s.io": False}])
def test_reports_that_cannot_be_watched_are_unknown_unless_that_is_brief(prod, failing):
    prod.put(0, report("web", "pass"))
    # A kind of which nothing is stored does not matter.
    watched = {REPORTS: True, "Report.openreports.io": False}
    for second in range(0, 600, 30):
        prod.beat(second, failing if second == 60 or second > 300 else watched)
    assert transitions(prod.story.outputs) == [(0, "prod", "compliant"), (390, "prod", "unknown")]


def test_the_reports_of_a_kind_go_once_it_has_been_absent_for_a_minute(prod):
    prod.put(0, report("web", "fail"))
    for second in range(0, 600, 30):
        prod.beat(second, {} if second == 30 or second > 300 else {REPORTS: True})
    assert transitions(prod.story.outputs) == [(0, "prod", "nonCompliant"), (420, "prod", None)]


def test_a_namespace_that_is_no_longer_watched_takes_its_reports_along(prod):
    prod.put(0, report("web", "fail"), report("job", "pass", namespace="batch"))
    narrower = cluster(eventHandler={"filters": {"namespaces": ["batch"]}})
    machines = prod.story.pipeline.machines
    machines[OBJECTS].rules = narrower.story.pipeline.machines[OBJECTS].rules
    prod.beat(30)
    assert transitions(prod.story.wait_until(100)) == [(90, "prod", "compliant")]


def test_forgetting_the_shared_name_deletes_its_policies_and_publishes_no_hub(prod):
    prod.put(0, report("web", "fail"))
    outputs = prod.story.send_message(10, sources.forget(HUB_EVENTS, NO_HUB, START_S + 10))
    assert [row["deleted"] for row in outputs.on(COMPLIANCE)] == [True]
    assert (violations(outputs)[0]["status"], outputs.on(HUBS)) == ("resolved", [])


@pytest.mark.parametrize("how", ["command", "a week of silence"])
def test_a_forgotten_cluster_leaves_its_policies_and_then_nothing_is_left(prod, how):
    story = prod.story
    prod.put(0, report("web", "fail"))
    prod.beat(0)
    if how == "command":
        story.send_message(100, sources.forget(OBJECTS, "prod", START_S + 100))
    story.wait_until(100 if how == "command" else 7 * DAY_S)

    assert states(story.outputs) == ["nonCompliant", "unknown", None]
    assert violations(story.outputs)[0]["status"] == "resolved"
    story.wait_until(40 * DAY_S)
    assert stored(story, OBJECTS) == stored(story, HUB_EVENTS) == {}


@pytest.mark.parametrize(
    "config",
    [
        {"eventHandler": {"policyEngines": False}},
        {"eventHandler": {"filters": {"excludeNamespaces": ["shop"]}}},
        {"resources": {"PolicyReport": {"enabled": False}}},
        {"findings": {"ignoredReportSources": ["kyverno"]}},
    ],
)
def test_what_is_configured_away_makes_no_pair(config):
    assert cluster(**config).put(0, report("web", "fail")).on(COMPLIANCE) == []


def test_reports_yield_changes_only_if_their_kind_is_named():
    every = cluster(eventHandler={"allCustomResources": True}).put(0, report("web", "fail"))
    named = cluster(resources={REPORTS: {}}).put(0, report("web", "fail"))
    assert (len(every.on(CHANGES)), len(named.on(CHANGES))) == (0, 1)
    assert len(every.on(FINDINGS)) == len(named.on(FINDINGS)) == 1


@pytest.mark.parametrize("bad", [result("fail", ""), result("fail", "a\0"), result(7)])
def test_a_bad_report_costs_only_itself(prod, bad):
    outputs = prod.put(0, report("bad", result("fail", "other"), bad), report("web", "fail"))
    assert len(outputs.refusals) == 1
    assert [row["name"] for row in outputs.on(COMPLIANCE)] == ["no-latest"]


def test_no_hub_can_take_the_name(prod):
    with pytest.raises(BadInput, match="not a hub's name"):
        prod.story.send_hub(0, NO_HUB, wire.HEARTBEAT, {})


class _Released(Fleet):
    """As release 723ba7a takes a type that it does not know: for a hub's sign of life."""

    def apply(self, step, event):
        hubs.publish(step, hubs.hear(step, FleetSettings()))


def test_what_a_released_worker_skipped_comes_again_and_its_hub_is_withdrawn(prod):
    machine = prod.story.pipeline.machines[HUB_EVENTS]
    ours, machine.rules = machine.rules, _Released(FleetSettings())
    prod.put(0, report("web", "fail"))
    for second in range(30, 1500, 30):
        machine.rules = ours if second > 600 else machine.rules
        prod.beat(second)

    outputs = prod.story.outputs
    assert [msgspec.convert(each, Hub).deleted for each in outputs.on(HUBS)] == [False, True]
    assert transitions(outputs) == [(960, "prod", "nonCompliant")]
    assert {finding["reason"] for finding in outputs.on(FINDINGS)} == {"PolicyViolated"}
