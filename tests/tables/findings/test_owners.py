from itertools import permutations

import pytest

from streams.topics import FINDINGS
from tests.support.objects import (
    HASH,
    Watch,
    changed,
    crashing,
    job,
    node,
    pod,
    service,
    thing,
    told,
    unschedulable,
    windows,
    workload,
)


def test_fifty_crashing_replicas_are_one_finding_on_the_deployment():
    watch = Watch()
    healthy = [pod(f"web-{n}") for n in range(50, 60)]
    watch.put(0, service(), service("other"), *healthy)
    watch.put(0, *(pod(f"web-{n}", crashing()) for n in range(50)))
    (finding,) = watch.outputs.on(FINDINGS)
    assert finding["resource"] == {"kind": "Deployment", "namespace": "shop", "name": "web"}
    assert finding["impact"] == {"affected": 50, "total": 60, "unit": "pods", "services": ["web"]}
    replica_set = workload(f"web-{HASH}", kind="ReplicaSet", owner=("Deployment", "web"))
    assert told(watch.put(10, replica_set, workload())) == []


def test_a_large_finding_is_updated_in_strides_and_ends_up_exact():
    watch = Watch()
    for n in range(300):
        watch.put(n / 100, pod(f"agent-{n}", crashing(), owner=("DaemonSet", "agent")))
    watch.wait_until(10)
    assert len(told(watch.outputs)) < 30
    assert watch.finding("CrashLoopBackOff", "agent")["impact"]["affected"] == 300


def test_impact_follows_replicas_and_services():
    watch = Watch()
    watch.put(0, pod("web-1", crashing()))
    watch.put(10, pod("web-2"))
    watch.put(20, service("front", app="web"), service("narrow", app="web", tier="db"))
    watch.delete(30, service("front", app="web"))
    impacts = [(f["impact"]["total"], f["impact"]["services"]) for f in watch.outputs.on(FINDINGS)]
    assert impacts == [(1, []), (2, []), (2, ["front"]), (2, [])]


def test_evicted_pods_count_among_the_replicas_only_in_their_own_finding():
    watch = Watch()
    evicted = [pod(f"old-{n}", phase="Failed", status={"reason": "Evicted"}) for n in range(10)]
    watch.put(0, *evicted, pod("web-1", crashing()), pod("web-2"))
    impacts = {reason: each["impact"] for (reason, _), each in watch.firing.items()}
    counts = {reason: (each["affected"], each["total"]) for reason, each in impacts.items()}
    assert counts == {"CrashLoopBackOff": (1, 2), "Evicted": (10, 12)}


def test_a_static_pod_answers_for_itself():
    static = pod("etcd", crashing(), owner=("Node", "node-1"))
    assert told(Watch().put(0, static)) == ["firing CrashLoopBackOff etcd"]


def test_a_finding_moves_when_its_replica_set_turns_out_to_have_another_owner():
    watch = Watch()
    watch.put(0, pod(app=crashing()))
    watch.put(10, workload(f"web-{HASH}", kind="ReplicaSet", owner=("Rollout", "canary")))
    assert list(watch.firing) == [("CrashLoopBackOff", "canary")]
    watch.put(20, pod(app=crashing(20, 3)))
    assert watch.finding("CrashLoopBackOff", "canary")["count"] == 3


LISTS = {
    "Pod": [
        pod("task", crashing(), owner=("Job", "nightly-1")),
        pod("stranded", crashing(), of="db", node="node-2"),
    ],
    "Job": [job("nightly-1", owner=("CronJob", "nightly"))],
    "CronJob": [thing("CronJob", "nightly")],
    "Node": [node(), node("node-2", "Unknown", 500)],
}


@pytest.mark.parametrize("order", list(permutations(LISTS)))
def test_a_first_listing_in_any_order_fires_once_on_the_right_owner(order):
    watch = Watch()
    for position, kind in enumerate(order):
        watch.list(1000 + 10 * position, kind, *LISTS[kind])
    watch.wait_until(2000)
    assert set(told(watch.outputs)) == {
        "firing CrashLoopBackOff nightly",
        "firing NodeNotReady node-2",
    }
    assert told(watch.outputs).count("firing CrashLoopBackOff nightly") == 1
    assert changed(watch.outputs) == []


def test_a_kind_that_is_never_listed_holds_a_finding_back_for_a_minute_at_most():
    watch = Watch()
    watch.list(1000, "Pod", pod(app=crashing()))
    assert told(watch.wait_until(1060)) == ["firing CrashLoopBackOff web"]


def test_a_saved_list_reports_what_is_already_wrong_by_its_own_times():
    watch = Watch()
    watch.put(1000, unschedulable("a", 500, of="old"), pod(app=crashing(990)))
    watch.put(1000, pod("b", ready=False, since=950, of="young"), node("node-2", False, 900))
    watch.end()
    assert sorted(told(watch.outputs)) == [
        "firing CrashLoopBackOff web",
        "firing NodeNotReady node-2",
        "firing Unschedulable old",
    ]
    assert changed(watch.outputs) == []


def test_a_finding_told_at_a_recordings_end_does_not_go_back_to_waiting():
    watch = Watch()
    watch.put(1000, pod(app=crashing(990)))
    watch.end()
    watch.send(1000, windows(1000, web_1=10))
    assert told(watch.outputs) == ["firing CrashLoopBackOff web"] * 2
