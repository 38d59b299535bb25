from streams.topics import FINDINGS
from tests.support.objects import (
    Watch,
    container,
    crashing,
    ended,
    oom,
    pod,
    running,
    told,
    waiting,
    workload,
)
from tests.support.timeline import stamp


def test_a_crash_loop_fires_once_and_resolves_after_five_healthy_minutes():
    watch = Watch()
    assert told(watch.put(0, pod(app=container(running(0), ended(0), 1)))) == []
    assert told(watch.put(30, pod(app=crashing(20, 1)))) == ["firing CrashLoopBackOff web"]
    assert told(watch.put(40, pod(app=container(running(40), ended(20), 2)))) == []
    watch.put(60, pod(app=container(ended(60), ended(20), 2)))
    assert told(watch.put(70, pod(app=crashing(60, 2)))) == []
    watch.put(100, pod(app=container(running(100), ended(60), 3)))

    assert told(watch.wait_until(399)) == []
    (resolved,) = watch.wait_until(400).on(FINDINGS)
    assert (resolved["status"], resolved["severity"], resolved["count"]) == ("resolved", "HIGH", 2)
    assert (resolved["startsAt"], resolved["endsAt"]) == (stamp(20), stamp(400))


def test_an_init_container_can_crash_loop():
    watch = Watch()
    init = {"initContainerStatuses": [crashing() | {"name": "setup"}]}
    watch.put(0, pod(app=container(waiting("PodInitializing")), phase="Pending", status=init))
    watch.wait_until(600)
    assert told(watch.outputs) == ["firing CrashLoopBackOff web"]
    assert "setup" in watch.finding("CrashLoopBackOff")["message"]


def test_a_loop_caught_between_its_crash_and_its_back_off_is_reported():
    caught = pod(app=container(ended(100), ended(40), 4))
    assert told(Watch().put(0, caught)) == ["firing CrashLoopBackOff web"]


def test_each_oom_kill_counts_once_though_the_container_runs_again():
    watch = Watch()
    watch.put(0, pod())
    watch.put(10, pod(app=container(running(10), oom(9), 1)))
    watch.put(20, pod(app=container(running(10), oom(9), 1), labels={"touched": "yes"}))
    watch.put(50, pod(app=container(oom(50), oom(9), 1)))
    watch.put(60, pod(app=container(waiting("CrashLoopBackOff"), oom(50), 1)))
    watch.put(70, pod(app=container(running(70), oom(50), 2)))
    watch.wait_until(1000)

    history = [(f["reason"], f["status"], f["count"]) for f in watch.outputs.on(FINDINGS)]
    assert history == [
        ("OOMKilled", "firing", 1),
        ("OOMKilled", "firing", 2),
        ("OOMKilled", "resolved", 2),
    ]
    assert watch.outputs.on(FINDINGS)[-1]["endsAt"] == stamp(370)


def test_exit_code_137_is_not_an_oom_kill():
    watch = Watch()
    watch.put(0, pod(app=container(waiting("CrashLoopBackOff"), ended(0, "Error", 137), 2)))
    assert told(watch.outputs) == ["firing CrashLoopBackOff web"]


def test_an_old_last_state_raises_nothing():
    watch = Watch()
    old = pod(app=container(running(100), oom(99), 1))
    watch.list(1000, "Pod", old)
    watch.list(2000, "Pod", old)
    watch.wait_until(3000)
    assert told(watch.outputs) == []


def test_an_oom_kill_while_the_watch_was_away_is_still_told():
    watch = Watch()
    watch.list(0, "Pod", pod())
    relist = watch.list(1000, "Pod", pod(app=container(running(100), oom(99), 1)))
    assert told(relist) == ["firing OOMKilled web"]
    assert told(watch.wait_until(1300)) == ["resolved OOMKilled web"]


def test_the_count_keeps_the_kills_of_pods_that_have_healed():
    watch = Watch()
    watch.put(0, pod("web-1", container(running(0), oom(0), 1)))
    watch.put(200, pod("web-2", container(running(200), oom(200), 1)))
    watch.put(400, pod("web-3", container(running(400), oom(400), 1)))
    finding = watch.finding("OOMKilled")
    assert (finding["count"], finding["impact"]["affected"]) == (3, 2)


def test_a_finding_that_returns_starts_a_new_life_under_the_same_fingerprint():
    watch = Watch()
    watch.put(0, pod(app=container(running(0), oom(0), 1)))
    watch.put(1000, pod(app=container(running(1000), oom(1000), 2)))
    first, _, again = watch.outputs.on(FINDINGS)
    assert again["fingerprint"] == first["fingerprint"]
    assert (again["startsAt"], again["count"], again.get("endsAt")) == (stamp(1000), 1, None)


def test_replacing_a_crashing_pod_does_not_flap_the_finding():
    watch = Watch()
    watch.put(0, pod("web-1", crashing()))
    watch.put(10, pod("web-1", crashing(), deletionTimestamp=stamp(40)))
    watch.delete(20, pod("web-1", crashing()))
    watch.put(20, pod("web-2"))
    watch.put(100, pod("web-2", crashing(90)))
    watch.wait_until(1000)
    assert set(told(watch.outputs)) == {"firing CrashLoopBackOff web"}
    assert watch.finding("CrashLoopBackOff")["impact"]["affected"] == 1


def test_an_oom_kill_is_told_though_its_pod_is_deleted_in_the_same_batch():
    watch = Watch()
    for killed in (pod(app=container(oom(0))), pod("solo", container(oom(0)), of=None)):
        watch.items(0, watch.item(0, killed), watch.item(0, killed, "DELETED"))
    watch.wait_until(300)
    assert told(watch.outputs) == [
        "firing OOMKilled web",
        "firing OOMKilled solo",
        "resolved OOMKilled solo",
        "resolved OOMKilled web",
    ]


def test_a_pod_being_deleted_raises_nothing():
    watch = Watch()
    watch.put(0, pod())
    watch.put(10, pod(app=container(oom(10)), phase="Failed", deletionTimestamp=stamp(40)))
    watch.wait_until(1000)
    assert told(watch.outputs) == []


def test_a_deletion_that_gives_only_a_name_resolves_but_another_uids_does_not():
    watch = Watch()
    watch.put(0, pod("solo", crashing(), of=None))
    assert watch.delete(10, pod("solo", of=None, uid="earlier")) == []
    assert told(watch.delete(20, pod("solo", of=None, uid=""))) == [
        "resolved CrashLoopBackOff solo"
    ]


def test_deleting_the_resource_resolves_at_once_though_its_pods_remain():
    watch = Watch()
    watch.put(0, workload(), pod(app=crashing()))
    assert told(watch.delete(10, workload())) == ["resolved CrashLoopBackOff web"]
    watch.put(11, pod(app=crashing(11, 3)))
    watch.delete(40, pod(app=crashing(11, 3)))
    watch.put(50, workload(uid="second", ready=0))
    watch.wait_until(1000)
    assert len(told(watch.outputs)) == 2
