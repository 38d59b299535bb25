import msgspec
import pytest

from producers import pod_facts
from producers.pod_facts import PodFacts
from streams.kubelet import PodRef, PodStats, Summary


def pod(name="web", uid="1", labels=None, **spec):
    metadata = {"namespace": "shop", "name": name, "uid": uid, "labels": labels}
    return {"metadata": metadata, "spec": spec}


def attached(facts, name="web", namespace="shop", **carried):
    stats = PodStats(pod_ref=PodRef(namespace, name, "the-kubelets-own-uid"), **carried)
    facts.attach(Summary(pods=[stats]))
    return stats.labels, stats.host_network


def test_facts_are_joined_by_namespace_and_name():
    facts = PodFacts()
    facts.observe("ADDED", pod(labels={"app": "web"}, hostNetwork=True))
    assert attached(facts) == ({"app": "web"}, True)
    assert attached(facts, namespace="other") == (None, None)


def test_a_modification_replaces_the_facts():
    facts = PodFacts()
    facts.observe("ADDED", pod(labels={"app": "web"}))
    facts.observe("MODIFIED", pod())
    assert attached(facts) == (None, False)


def test_an_unknown_pod_keeps_what_its_recording_carries():
    assert attached(PodFacts(), labels={"a": "b"}, host_network=True) == ({"a": "b"}, True)


def test_attached_facts_survive_encoding():
    facts = PodFacts()
    facts.observe("ADDED", pod(labels={"app": "web"}))
    summary = Summary(pods=[PodStats(pod_ref=PodRef("shop", "web")), PodStats()])
    facts.attach(summary)
    ref = {"namespace": "shop", "name": "web"}
    assert msgspec.to_builtins(summary) == {
        "pods": [{"podRef": ref, "labels": {"app": "web"}, "hostNetwork": False}, {}]
    }


def test_a_deleted_pod_lingers_until_later_deletions_push_it_out(monkeypatch):
    monkeypatch.setattr(pod_facts, "MAX_DELETED_PODS", 2)
    facts = PodFacts()
    facts.observe("ADDED", pod(hostNetwork=True))
    for name in ("web", "second"):
        facts.observe("DELETED", pod(name))
    assert attached(facts) == (None, True)
    facts.observe("DELETED", pod("third"))
    assert attached(facts) == (None, None)


def test_a_late_deletion_does_not_remove_the_successor(monkeypatch):
    monkeypatch.setattr(pod_facts, "MAX_DELETED_PODS", 0)
    facts = PodFacts()
    facts.observe("ADDED", pod(uid="2", labels={"v": "2"}))
    facts.observe("DELETED", pod(uid="1", labels={"v": "1"}))
    assert attached(facts) == ({"v": "2"}, False)


def test_missed_deletions_cannot_grow_it_without_bound(monkeypatch):
    monkeypatch.setattr(pod_facts, "MAX_PODS", 2)
    facts = PodFacts()
    for name in "abac":
        facts.observe("MODIFIED", pod(name))
    assert [attached(facts, name)[1] for name in "abc"] == [False, None, False]


@pytest.mark.parametrize(
    "odd", [{}, {"metadata": None}, {"metadata": []}, {"metadata": {"name": [], "namespace": 1}}]
)
def test_what_names_no_pod_is_ignored(odd):
    facts = PodFacts()
    facts.observe("ADDED", odd)
    assert attached(facts) == (None, None)


def test_fields_of_the_wrong_type_are_left_out():
    facts = PodFacts()
    facts.observe("ADDED", pod(labels={"app": "web", "n": 1}, hostNetwork="yes"))
    facts.observe("ADDED", pod("db", uid=[], labels=["app"]) | {"spec": 7})
    assert attached(facts) == ({"app": "web"}, False)
    assert attached(facts, "db") == (None, False)
