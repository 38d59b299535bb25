import pytest

from streams.envelope import read_event
from streams.objects import ObjectBatch
from streams.topics import CHANGES
from tables.step import Step
from tests.support.objects import (
    CLUSTER,
    Watch,
    changed,
    condition,
    container,
    crashing,
    event,
    node,
    oom,
    pod,
    running,
    service,
    stalled,
    thing,
    waiting,
    workload,
)
from tests.support.timeline import START_S, stamp


def update(old, new):
    watch = Watch()
    watch.put(0, old)
    return watch.put(10, new).on(CHANGES)


@pytest.mark.parametrize(
    ("make", "severities"),
    [
        (lambda **rest: thing("Service", "a", **rest), ["INFO", "WARNING", "HIGH"]),
        (node, ["HIGH"] * 3),
        (lambda **rest: thing("PersistentVolume", "a", **rest), ["HIGH"] * 3),
        (pod, ["INFO"] * 3),
    ],
)
def test_create_update_and_delete_have_their_reasons_and_severities(make, severities):
    watch = Watch()
    watch.put(0, make())
    watch.put(1, make(labels={"team": "a"}))
    watch.delete(2, make())
    changes = watch.outputs.on(CHANGES)
    assert [each["operation"] for each in changes] == ["CREATE", "UPDATE", "DELETE"]
    assert [each["reason"] for each in changes] == [
        "ResourceCreated",
        "ResourceModified",
        "ResourceDeleted",
    ]
    assert [each["severity"] for each in changes] == severities
    assert changes[1]["diff"] == [{"path": "metadata.labels.team", "new": "a"}]


@pytest.mark.parametrize(
    ("old", "new", "reason", "severity"),
    [
        (workload(), workload(replicas=3), "ScalingUp", "WARNING"),
        (workload(), workload(replicas=0), "ScalingDown", "WARNING"),
        (workload(), workload(image="app:2"), "ImageChanged", "WARNING"),
        (workload(), workload("web", 1, 1, stalled(10)), "RolloutFailed", "WARNING"),
        (node(), node(cordoned=True), "Cordoned", "HIGH"),
        (node(), node(ready=False), "NodeNotReady", "HIGH"),
        (pod(), pod(app=crashing()), "CrashLoopBackOff", "HIGH"),
        (pod(), pod(app=container(running(9), oom(9), 1)), "OOMKilled", "INFO"),
        (pod(), pod(app=container(waiting("ErrImagePull"))), "ImagePullBackOff", "WARNING"),
        (pod(), pod(app=container(waiting("Creating"))), "ResourceModified", "WARNING"),
        (pod(node=None, phase="Pending"), pod(phase="Pending"), "Pending", "WARNING"),
        (pod(), pod(phase="Failed"), "PodFailed", "HIGH"),
        (pod(), pod(deletionTimestamp=stamp(40)), "Terminating", "INFO"),
    ],
)
def test_an_update_has_the_most_exact_reason(old, new, reason, severity):
    (change,) = update(old, new)
    assert (change["reason"], change["severity"]) == (reason, severity)


def test_the_diff_names_paths_with_old_and_new_values():
    (change,) = update(workload(), workload(image="app:2", annotations={"a.io/b": "c"}))
    assert change["message"] == "Deployment shop/web changed its image from app:1 to app:2."
    assert change["diff"] == [
        {"path": "metadata.annotations[a.io/b]", "new": "c"},
        {"path": "spec.template.spec.containers[app].image", "old": "app:1", "new": "app:2"},
    ]


def test_a_huge_value_is_given_by_its_size():
    (change,) = update(service(), thing("Service", "web", spec={"selector": {"app": "x" * 20000}}))
    assert change["diff"] == [{"path": "spec.selector.app", "old": "web", "new": "(20002 bytes)"}]


def test_versions_heartbeats_and_order_are_no_change():
    calm = condition("DiskPressure", False)
    beat = node("node-1", True, 0, calm | {"lastHeartbeatTime": stamp(10)}, generation=2)
    beat["metadata"]["managedFields"] = [{"manager": "kubelet"}]
    beat["status"] |= {"observedGeneration": 2, "images": [{"names": ["app:1"]}]}
    beat["status"]["conditions"].reverse()
    assert update(node("node-1", True, 0, calm), beat) == []


def test_a_recordings_first_events_are_changes_only_for_objects_created_since_it_began():
    watch = Watch()
    watch.put(1000, pod("old"))
    watch.put(1001, service(), pod("new", created=1001))
    assert changed(watch.outputs) == ["CREATE Pod new"]


def test_an_event_is_a_change_when_it_first_occurs_and_never_again():
    watch = Watch()
    watch.put(0, event("a", pod(), 0), event("b", pod(), 0, "Pulled", level="Normal"))
    watch.put(10, event("a", pod(), 0, count=2, lastTimestamp=stamp(10)))
    watch.delete(20, event("b", pod(), 0))
    assert [(c["kind"], c["reason"], c["severity"]) for c in watch.outputs.on(CHANGES)] == [
        ("Event", "BackOff", "WARNING"),
        ("Event", "Pulled", "INFO"),
    ]


def test_processed_and_filtered_events_are_counted():
    watch = Watch("eventHandler: {filters: {excludeNamespaces: [test]}}")
    items = [watch.item(0, pod("a")), watch.item(0, pod("b", namespace="test"))]
    message = ObjectBatch(cluster=CLUSTER, items=items).to_message(START_S)
    step = Step(watch.state, CLUSTER, START_S)
    watch.rules.apply(step, read_event(message))
    assert step.counts == {"processed": 2, "filtered": 1}
