from streams.topics import CHANGES, FINDINGS
from tests.support.objects import HASH, Watch, crashing, event, pod, service, told, workload
from tests.support.timeline import stamp


def logs(second, *lines):
    place = {"namespace": "shop", "pod": "web-1", "container": "app"}
    return {"type": "LOGS", "time": stamp(second), "lines": lines, **place}


def names(resources):
    return [f"{each['kind']}/{each['name']}" for each in resources]


def test_related_objects_are_owners_node_and_services():
    watch = Watch()
    outputs = watch.put(0, service(), pod(app=crashing()))
    others = ["Node/node-1", "Service/web"]
    related = outputs.on(FINDINGS)[0]["context"]["related"]
    assert names(related) == ["Pod/web-1", f"ReplicaSet/web-{HASH}", *others]
    related = outputs.on(CHANGES)[1]["context"]["related"]
    assert names(related) == [f"ReplicaSet/web-{HASH}", "Deployment/web", *others]


def test_events_about_the_resource_and_its_pods_come_newest_first_with_their_counts():
    watch = Watch()
    series = {"count": 7, "lastObservedTime": stamp(20)}
    watch.put(0, event("a", workload(), 0, "Scaled"), event("z", pod("other"), 0))
    watch.put(10, event("b", pod(), 1, "BackOff", count=4, lastTimestamp=stamp(10)))
    watch.put(20, event("c", pod(), 2, "Failed", eventTime=stamp(2), series=series))
    watch.put(30, pod(app=crashing()))
    events = watch.finding("CrashLoopBackOff")["context"]["events"]
    assert [(each["reason"], each["count"], each["time"]) for each in events] == [
        ("Failed", 7, stamp(20)),
        ("BackOff", 4, stamp(10)),
        ("Scaled", 1, stamp(0)),
    ]


def test_a_warning_that_comes_after_its_finding_joins_it_once():
    watch = Watch()
    watch.put(0, pod(app=crashing()))
    assert told(watch.put(5, event("a", pod(), 5, "Pulled", level="Normal"))) == []
    (finding,) = watch.put(10, event("b", pod(), 10)).on(FINDINGS)
    assert [each["reason"] for each in finding["context"]["events"]] == ["BackOff", "Pulled"]
    repeat = event("b", pod(), 10, count=2, lastTimestamp=stamp(20))
    assert told(watch.put(20, repeat, event("c", pod(), 20))) == []


def test_missing_context_never_holds_a_finding_back():
    (finding,) = Watch().put(0, pod(app=crashing(), of=None, node=None)).on(FINDINGS)
    assert finding["context"] == {"related": [], "events": [], "metrics": [], "logs": []}


def test_logs_join_the_finding_once_and_only_if_asked_for():
    asked, default = Watch("eventHandler: {contextGathering: {includeLogs: true}}"), Watch()
    for watch in (asked, default):
        watch.put(0, pod(app=crashing()))
        watch.items(1, logs(1, "panic: no database"))
        watch.items(2, logs(1, "panic: no database"))
    assert [f["context"]["logs"] for f in asked.outputs.on(FINDINGS)] == [
        [],
        ["panic: no database"],
    ]
    assert [f["context"]["logs"] for f in default.outputs.on(FINDINGS)] == [[]]
