from streams.topics import FINDINGS
from tests.support.objects import (
    MIB,
    Watch,
    container,
    crashing,
    node,
    oom,
    pod,
    poller,
    running,
    told,
    windows,
)
from tests.support.timeline import START_S, stamp


def close(watch, second, **peaks_mib):
    watch.heartbeat(second)
    return watch.send(second, windows(second, **peaks_mib))


def test_passing_90_percent_of_the_limit_fires_until_five_healthy_minutes():
    watch = Watch()
    watch.put(0, pod())
    assert told(close(watch, 60, web_1=90)) == []
    assert told(close(watch, 120, web_1=91)) == ["firing MemoryNearLimit web"]
    assert watch.finding("MemoryNearLimit")["severity"] == "WARNING"
    close(watch, 180, web_1=50)
    assert told(watch.wait_until(419)) == []
    assert told(watch.wait_until(420)) == ["resolved MemoryNearLimit web"]


def test_a_pod_with_one_unlimited_container_has_no_limit_to_near():
    watch = Watch()
    limited = pod()["spec"]["containers"]
    watch.put(0, pod(spec={"containers": [*limited, {"name": "proxy"}]}))
    assert told(close(watch, 60, web_1=500)) == []


def test_a_static_pod_is_joined_by_the_uid_that_its_kubelet_knows():
    watch = Watch()
    watch.put(0, pod("etcd", of=None, annotations={"kubernetes.io/config.mirror": "Pod-hash"}))
    assert told(close(watch, 60, hash=95)) == ["firing MemoryNearLimit etcd"]


def test_an_oom_kill_takes_over_from_nearing_the_limit():
    watch = Watch()
    watch.put(0, pod())
    close(watch, 60, web_1=95)
    killed = watch.put(70, pod(app=container(running(70), oom(69), 1)))
    assert told(killed) == ["firing OOMKilled web", "resolved MemoryNearLimit web"]
    assert told(close(watch, 120, web_1=99)) == ["firing OOMKilled web"]


def test_windows_that_come_before_their_pod_count_from_their_own_time():
    watch = Watch()
    watch.heartbeat(0)
    watch.send(120, windows(120, web_1=95), wait=False)
    assert told(watch.put(10, pod())) == []
    assert told(watch.wait_until(120)) == ["firing MemoryNearLimit web"]


def test_windows_that_come_long_after_raise_nothing():
    watch = Watch()
    watch.put(0, pod())
    watch.put(1000, node())
    assert told(watch.send(60, windows(60, web_1=95), wait=False)) == []


def test_metrics_show_the_peak_beside_requests_and_limits_as_windows_close():
    watch = Watch()
    watch.put(0, pod(app=crashing()), pod("web-2"))
    close(watch, 60, web_1=80, web_2=10)
    (finding,) = close(watch, 120, web_1=40).on(FINDINGS)
    (usage,) = finding["context"]["metrics"]
    assert [window["end"] for window in usage.pop("windows")] == [stamp(60), stamp(120)]
    assert usage == {
        "pod": "web-1",
        "cpuPeakPercent": 20,
        "cpuRequestPercent": 10,
        "memoryPeakBytes": 80 * MIB,
        "memoryRequestBytes": 50 * MIB,
        "memoryLimitBytes": 100 * MIB,
    }
    assert told(close(watch, 120, web_1=40)) == []
    assert told(close(watch, 180, web_2=10)) == []


def test_a_finding_shows_the_last_ten_windows():
    watch = Watch()
    watch.put(0, pod(app=crashing()))
    for minute in range(1, 16):
        close(watch, 60 * minute, web_1=minute)
    (usage,) = watch.finding("CrashLoopBackOff")["context"]["metrics"]
    assert [window["memoryMaxBytes"] / MIB for window in usage["windows"]] == list(range(6, 16))


def test_failing_polls_are_a_finding_even_with_no_watcher():
    watch = Watch()
    assert told(watch.send(60, poller("failing", 0))) == ["firing KubeletUnreachable node-1"]
    finding = watch.finding("KubeletUnreachable", "node-1")
    assert (finding["severity"], finding["startsAt"]) == ("HIGH", stamp(0))
    assert "refused" in finding["message"]
    assert told(watch.send(90, poller("ok", 90))) == ["resolved KubeletUnreachable node-1"]


def test_a_finding_never_ends_before_it_began_though_a_late_watcher_sets_the_clock_back():
    watch = Watch()
    watch.send(600, poller("failing", 540))
    (resolved,) = watch.put(0, node()).on(FINDINGS)
    assert resolved["endsAt"] == resolved["startsAt"] == stamp(540)


def test_a_live_report_counts_at_once_however_far_the_clusters_clock_lags():
    watch = Watch()
    watch.send_message(0, windows(0).to_message(START_S))
    late = watch.send_message(5000, poller("failing", 4940).to_message(START_S + 5000), wait=False)
    assert told(late) == ["firing KubeletUnreachable node-1"]


def test_node_not_ready_explains_failing_polls_until_shortly_after_its_return():
    watch = Watch()
    watch.put(0, node())
    watch.put(40, node(ready="Unknown", since=40))
    watch.send(60, poller("failing", 0))
    watch.put(500, node())
    watch.send(510, poller("ok", 510))
    watch.wait_until(1000)
    assert told(watch.outputs) == ["firing NodeNotReady node-1", "resolved NodeNotReady node-1"]


def test_a_silent_poller_is_a_finding_only_for_a_ready_node():
    watch = Watch()
    watch.put(0, node("up"), node("down", False, created=-1000))
    for name in ("up", "down", "removed"):
        watch.send(300, poller("silent", 0, name))
    watch.wait_until(301)
    assert set(watch.firing) == {("SourceSilent", "up"), ("NodeNotReady", "down")}
    assert told(watch.delete(400, node("up"))) == ["resolved SourceSilent up"]


def test_a_watcher_is_silent_only_if_it_sends_heartbeats():
    watch = Watch()
    watch.put(0, node(), cluster="replayed")
    watch.heartbeat(0)
    watch.put(100, node())
    assert told(watch.wait_until(399)) == []
    assert told(watch.wait_until(400)) == ["firing SourceSilent prod"]
    assert told(watch.heartbeat(500)) == ["resolved SourceSilent prod"]
    assert told(watch.wait_until(800)) == ["firing SourceSilent prod"]
