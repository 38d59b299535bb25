import pytest

from streams.topics import METRICS
from tests.support.timeline import stamp
from tests.support.usage import (
    MIB,
    UsageTimeline,
    cpu,
    cpu_used,
    interface,
    memory,
    network,
    pod,
    poll,
    stored,
)

CPU = "k8s_pod_cpu_usage"


def cpu_series(blocks):
    pods = {second: pod(second, cpu=block, containers=[]) for second, block in blocks.items()}
    return UsageTimeline().pod_series(CPU, pods)


def received_series(*counts):
    pods = {
        10 * n: pod(10 * n, network={"time": stamp(10 * n), "rxBytes": count})
        for n, count in enumerate(counts)
    }
    return UsageTimeline().pod_series("k8s_pod_rx_bytes", pods)


def test_the_first_reading_gives_gauges_and_the_second_rates():
    story = UsageTimeline()
    gauges = {"k8s_pod_memory_usage": 200 * MIB, "k8s_pod_memory_working_set": 100 * MIB}
    assert story.pod_values(0, pod(0)) == gauges
    assert story.pod_values(10, pod(10)) == gauges | {
        "k8s_pod_cpu_usage": 10,
        "k8s_pod_page_faults": 20,
        "k8s_pod_major_page_faults": 2,
        "k8s_pod_rx_bytes": 1000,
        "k8s_pod_tx_bytes": 500,
        "k8s_pod_rx_errors": 0,
        "k8s_pod_tx_errors": 0,
    }


def test_each_block_is_timed_by_its_own_stamp():
    story = UsageTimeline()
    story.poll(0, pod(0, cpu=cpu(-15), memory=memory(-3), network=network(-8)))
    found = story.pod_values(10, pod(10, cpu=cpu(9), memory=memory(2), network=network(12)))
    assert (found[CPU], found["k8s_pod_page_faults"], found["k8s_pod_rx_bytes"]) == (10, 20, 1000)


@pytest.mark.parametrize("not_newer", [cpu_used(10, 102), cpu_used(5, 101)])
def test_a_reading_that_is_not_newer_keeps_the_baseline_and_the_rate(not_newer):
    blocks = {0: cpu_used(0, 100), 10: cpu_used(10, 102), 20: not_newer, 30: cpu_used(30, 112)}
    assert cpu_series(blocks) == [None, 20, 20, 50]


def test_a_rate_unrefreshed_for_two_minutes_is_dropped():
    blocks = {0: cpu(0), 10: cpu(10), 120: cpu(10), 130: cpu(10), 140: cpu(140)}
    assert cpu_series(blocks) == [None, 10, 10, None, 10]


def test_rates_return_after_a_stamp_from_the_future():
    blocks = {0: cpu(0), 10: cpu_used(10**6, 101), 20: cpu(20), 130: cpu(130), 140: cpu(140)}
    assert cpu_series(blocks) == [None, None, None, None, 10]


def test_a_falling_counter_starts_a_new_baseline():
    blocks = {0: cpu(0), 10: cpu(10), 20: cpu_used(20, 1), 30: cpu_used(30, 4)}
    assert cpu_series(blocks) == [None, 10, None, 30]


@pytest.mark.parametrize("change", [{"startTime": stamp(15)}, {"uid": "another"}])
def test_a_new_start_or_uid_starts_a_new_baseline(change):
    pods = {0: pod(0), 10: pod(10)} | {s: pod(s, percent=90, **change) for s in (20, 30)}
    assert UsageTimeline().pod_series(CPU, pods) == [None, 10, None, 90]


@pytest.mark.parametrize("undated", [0, 10])
def test_a_missing_start_is_not_a_new_one(undated):
    pods = {s: pod(s) for s in (0, 10, 20)} | {undated: pod(undated, startTime=None)}
    pods[30] = pod(30, startTime=stamp(25))
    assert UsageTimeline().pod_series(CPU, pods) == [None, 10, 10, None]


def test_a_false_zero_is_not_a_baseline():
    blocks = {0: cpu(0), 10: cpu_used(10, 0), 20: cpu(20), 30: cpu(30)}
    assert cpu_series(blocks) == [None, None, None, 10]
    assert cpu_series({0: cpu_used(0, 0), 10: cpu(10, 100), 20: cpu(20, 100)}) == [None, None, 100]
    assert received_series(9000, 0, 0, 9300, 9400) == [None, None, None, None, 10]


def test_a_true_zero_is_a_baseline():
    assert cpu_series({0: cpu_used(0, 0), 10: cpu_used(10, 5)}) == [None, 50]
    assert cpu_series({0: cpu(0), 10: cpu_used(10, 0), 20: cpu_used(20, 5)}) == [None, None, 50]
    assert received_series(0, 0, 100) == [None, 0, 10]
    assert received_series(9000, 0, 100) == [None, None, 10]


@pytest.mark.parametrize("absurd", [-5, 2**62, 2**64 - 1, 10**30, 10**400, 1e300, None])
def test_an_absurd_counter_gives_no_rate(absurd):
    assert received_series(1000, absurd, 1200, 1300) == [None, None, None, 10]
    block = {"time": stamp(10), "usageCoreNanoSeconds": absurd}
    series = cpu_series({0: cpu(0), 10: block, 20: cpu(20), 30: cpu(30)})
    assert series == [None, None, 10 if absurd is None else None, 10]


@pytest.mark.parametrize("absurd", [-5, 2**64 - 4096, 1e300])
def test_an_absurd_size_is_left_out(absurd):
    block = memory(0, usageBytes=absurd, workingSetBytes=absurd)
    assert UsageTimeline().pod_values(0, pod(0, memory=block, containers=[])) == {}


def test_an_added_interface_starts_a_new_baseline():
    both = {s: pod(s, network=network(s, interface(s), interface(s, "net1"))) for s in (10, 20)}
    series = UsageTimeline().pod_series("k8s_pod_rx_bytes", {0: pod(0)} | both)
    assert series == [None, None, 2000]


def test_an_interface_that_misses_a_reading_makes_no_spike():
    def two(second, **fields):
        second_one = interface(second, "net1") | fields
        return pod(second, network=network(second, interface(second), second_one))

    pods = {0: two(0), 10: two(10, rxBytes=None), 20: two(20), 30: two(30)}
    assert UsageTimeline().pod_series("k8s_pod_rx_bytes", pods) == [None, None, None, 2000]


@pytest.mark.parametrize(("back_at", "percent"), [(590, 10), (600, None)])
def test_a_pod_is_remembered_for_ten_minutes_of_absence(back_at, percent):
    story = UsageTimeline()
    story.poll(0, pod(0))
    for second in range(10, back_at, 10):
        story.poll(second)
    assert story.pod_values(back_at, pod(back_at)).get(CPU) == percent


@pytest.mark.parametrize("second", [10, 5, -100])
def test_a_repeated_or_older_poll_changes_nothing(second):
    story = UsageTimeline()
    story.poll(0, pod(0))
    story.poll(10, pod(10))
    before = stored(story.nodes)
    assert story.send(10, poll(second, pod(second, percent=99))) == []
    assert stored(story.nodes) == before
    assert len(story.outputs.on(METRICS)) == 2
