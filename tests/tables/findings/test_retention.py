from streams.times import DAY_S, HOUR_S
from streams.topics import FINDINGS
from tables.findings import queries
from tests.support import objects
from tests.support.objects import Watch, crashing, node, pod, told
from tests.support.timeline import stamp


def stored(watch):
    sizes = [len(watch.state.get(path)) for path in watch.state.keys("", "~")]
    return len(sizes), sum(sizes)


def test_state_levels_off_under_churn_of_pods_nodes_and_clusters():
    watch, sizes = Watch(forget_cluster_seconds=2 * HOUR_S), {}
    watch.put(0, objects.workload())
    for hour in range(100, 190):
        second, name = hour * HOUR_S, f"n{hour}"
        cast = [
            node(name, created=second),
            objects.service(name, app=name),
            objects.workload(name, created=second),
            pod(name, crashing(second), of=name, node=name, created=second),
            pod(f"web-{name}", crashing(second), node=name, created=second),
        ]
        watch.put(second, *cast, objects.event(name, cast[3], second))
        watch.put(second, *cast, cluster=name)
        watch.heartbeat(second, cluster=name)
        for cluster in (objects.CLUSTER, f"unwatched-{name}"):
            watch.send(second + 60, objects.windows(second + 60, name, cluster, **{name: 99}))
            watch.send(second + 60, objects.poller("silent", second, name, cluster))
        watch.delete(second + 100, *cast)
        sizes[hour] = stored(watch)
    assert sizes[189][0] == sizes[150][0]
    assert sizes[189][1] <= sizes[150][1] * 1.01


def test_a_cluster_silent_for_a_week_is_resolved_and_forgotten():
    watch = Watch()
    watch.put(0, node(), objects.service(), pod(app=crashing()))
    assert told(watch.wait_until(7 * DAY_S)) == ["resolved CrashLoopBackOff web"]
    assert len(watch.wait_until(8 * DAY_S).tombstones(FINDINGS)) == 1
    assert len(watch.state) == 0


def test_views_page_through_findings_and_keep_resolved_ones_for_a_day():
    watch = Watch()
    watch.put(0, node(), pod("a", crashing(), of=None), pod("b", crashing(), of=None))
    watch.put(0, node(ready=False, created=-1000), cluster="edge")
    watch.delete(10, pod("a", of=None))

    rows = list(queries.headlines(watch.state))
    assert [headline.cluster for _, headline in rows] == ["edge", "prod", "prod"]
    assert list(queries.headlines(watch.state, after=rows[0][0])) == rows[1:]
    assert list(queries.headlines(watch.state, cluster="edge")) == rows[:1]
    key, last = rows[2]
    assert list(queries.headlines(watch.state, fingerprint=last.fingerprint)) == rows[2:]
    assert list(queries.headlines(watch.state, fingerprint="unknown")) == []
    assert queries.finding(watch.state, *key).title == last.title
    assert queries.finding(watch.state, "prod", "unknown") is None
    assert list(queries.firing_by_severity(watch.state)) == [{"CRITICAL": 1}, {"HIGH": 1}]

    assert stamp(10) in [finding.get("endsAt") for finding in watch.outputs.on(FINDINGS)]
    watch.wait_until(10 + DAY_S)
    assert [headline.status for _, headline in queries.headlines(watch.state)] == ["firing"] * 2
