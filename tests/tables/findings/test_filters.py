import pytest

from streams.topics import CHANGES, FINDINGS
from tests.support import objects
from tests.support.objects import Watch, changed, container, crashing, node, pod, told, workload

OPT_OUT = {"fleetstream.io/ignore": "true"}


def broken(name, **rest):
    return pod(name, crashing(), of=None, **rest)


@pytest.mark.parametrize(
    ("config", "kept", "left_out"),
    [
        ("eventHandler: {filters: {namespaces: [shop]}}", {}, {"namespace": "test"}),
        ("eventHandler: {filters: {excludeNamespaces: [test]}}", {}, {"namespace": "test"}),
        (
            "eventHandler: {filters: {labels: {tier: db}}}",
            {"labels": {"tier": "db", "more": "x"}},
            {"labels": {"tier": "db2"}},
        ),
        (
            "eventHandler: {filters: {annotations: {team: 'a|b'}}}",
            {"annotations": {"team": "b"}},
            {"annotations": {"team": "bb"}},
        ),
        ("resources: {Pod: {filters: {labels: {app: live}}}}", {"labels": {"app": "live"}}, {}),
        ("resources: {Pod: {filters: {annotations: {a: '.*'}}}}", {"annotations": {"a": ""}}, {}),
        ("", {}, {"annotations": OPT_OUT}),
    ],
)
def test_an_excluded_object_yields_no_change_and_no_finding(config, kept, left_out):
    outputs = Watch(config).put(0, broken("kept", **kept), broken("left-out", **left_out))
    assert changed(outputs) == ["CREATE Pod kept"]
    assert told(outputs) == ["firing CrashLoopBackOff kept"]


def test_namespace_filters_do_not_hide_cluster_scoped_objects():
    outputs = Watch("eventHandler: {filters: {namespaces: [shop]}}").put(0, node())
    assert changed(outputs) == ["CREATE Node node-1"]


def test_a_kinds_filters_leave_other_kinds_alone():
    watch = Watch("resources: {Deployment: {filters: {annotations: {revision: '.*'}}}}")
    watch.put(0, workload("a"), workload("b", annotations={"revision": "1"}), pod())
    assert changed(watch.outputs) == ["CREATE Deployment b", "CREATE Pod web-1"]


@pytest.mark.parametrize(
    "config",
    ["eventHandler: {filters: {resourceTypes: [Pod]}}", "resources: {Node: {enabled: false}}"],
)
def test_a_kind_that_is_left_out_yields_nothing(config):
    watch = Watch(config)
    watch.put(0, node("other", False), pod(app=crashing()))
    watch.send(60, objects.poller("failing", 0))
    watch.wait_until(1000)
    assert changed(watch.outputs) == ["CREATE Pod web-1"]
    assert told(watch.outputs) == ["firing CrashLoopBackOff web"]


def test_operations_filter_changes_and_not_findings():
    watch = Watch("eventHandler: {filters: {operations: [DELETE]}}")
    watch.put(0, pod())
    watch.put(1, pod(app=crashing()))
    watch.delete(2, pod())
    assert changed(watch.outputs) == ["DELETE Pod web-1"]
    assert told(watch.outputs) == ["firing CrashLoopBackOff web"]


def test_the_severity_filter_sees_the_configured_severity():
    watch = Watch("""
        eventHandler: {filters: {severity: [WARNING, HIGH, CRITICAL]}}
        resources: {Pod: {severity: {Pending: INFO}}}
    """)
    watch.put(0, pod("fine"), pod("slow", phase="Pending", node=None), broken("bad"))
    watch.put(1, pod("slow", phase="Pending"))
    watch.wait_until(1000)
    assert changed(watch.outputs) == ["CREATE Pod slow", "CREATE Pod bad"]
    assert told(watch.outputs) == ["firing CrashLoopBackOff bad"]


@pytest.mark.parametrize(
    ("reason", "old", "new", "findings"),
    [
        ("CrashLoopBackOff", pod(), pod(app=crashing()), 1),
        ("ImagePullBackOff", pod(), pod(app=container(objects.waiting("ErrImagePull"))), 1),
        ("Pending", pod(phase="Pending", node=None), pod(phase="Pending"), 1),
        ("ScalingUp", workload(), workload(replicas=2), 0),
        ("ScalingDown", workload(replicas=2), workload(), 0),
        ("RolloutFailed", workload(), workload("web", 1, 1, objects.stalled(0)), 1),
    ],
)
def test_severity_is_set_by_kind_and_reason(reason, old, new, findings):
    watch = Watch(f"resources: {{{new['kind']}: {{severity: {{{reason}: CRITICAL}}}}}}")
    watch.put(0, old)
    assert [each["severity"] for each in watch.put(1, new).on(CHANGES)] == ["CRITICAL"]
    watch.wait_until(1000)
    assert [each["severity"] for each in watch.outputs.on(FINDINGS)] == ["CRITICAL"] * findings


def test_a_workload_that_opts_out_takes_its_pods_and_their_events_along():
    watch = Watch()
    watch.put(0, workload(), pod(app=crashing()))
    assert told(watch.put(10, workload(annotations=OPT_OUT))) == ["resolved CrashLoopBackOff web"]
    assert watch.put(20, pod(app=crashing(20, 3)), objects.event("e", pod(), 20)) == []
    assert told(watch.put(30, workload())) == ["firing CrashLoopBackOff web"]


@pytest.mark.parametrize(
    ("setting", "sizes"),
    [
        ("", {"related": 3, "events": 2, "metrics": 1}),
        ("enabled: false", {"related": 0, "events": 0, "metrics": 0}),
        ("maxRelatedResources: 1", {"related": 1, "events": 2, "metrics": 1}),
        ("maxRecentEvents: 1", {"related": 3, "events": 1, "metrics": 1}),
        ("includeMetrics: false", {"related": 3, "events": 2, "metrics": 0}),
    ],
)
def test_context_gathering_bounds_the_context(setting, sizes):
    watch = Watch(f"eventHandler: {{contextGathering: {{{setting}}}}}")
    watch.put(0, objects.event("a", pod(), 0), objects.event("b", pod(), 0), pod(app=crashing()))
    watch.send(60, objects.windows(60, web_1=10))
    context = watch.finding("CrashLoopBackOff")["context"]
    assert {part: len(context[part]) for part in sizes} == sizes


@pytest.mark.parametrize(
    "config", ["eventHandler: {filters: {namespaces: [other]}}", "resources: {Pod: {enabled: no}}"]
)
def test_what_is_no_longer_watched_resolves_without_a_change(config):
    watch = Watch()
    watch.put(0, broken("solo"))
    for machine in watch.pipeline.machines.values():
        machine.rules = Watch(config).rules
    outputs = watch.heartbeat(10)
    assert (told(outputs), changed(outputs)) == (["resolved CrashLoopBackOff solo"], [])
