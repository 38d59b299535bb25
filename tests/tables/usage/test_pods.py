"""Where a pod's figures come from, on kubelets of every age."""

import pytest

from tests.support.timeline import stamp
from tests.support.usage import MIB, UsageTimeline, container, cpu, cpu_used, memory, pod, values

CPU = "k8s_pod_cpu_usage"
USAGE = "k8s_pod_memory_usage"
WORKING_SET = "k8s_pod_memory_working_set"


def zeros(second):
    sizes = dict.fromkeys(("usageBytes", "workingSetBytes", "pageFaults", "majorPageFaults"), 0)
    return {"cpu": cpu_used(second, 0), "memory": memory(second, **sizes)}


def two_containers(second):
    return [container(second, "app", 3, 30), container(second, "sidecar", 4, 40)]


def second_poll(make_pod):
    story = UsageTimeline()
    story.poll(0, make_pod(0))
    return story.poll(10, make_pod(10))


def second_values(make_pod):
    return values(second_poll(make_pod), pod_name="web")


def test_the_pods_own_blocks_come_first():
    found = second_values(lambda s: pod(s - 60, containers=two_containers(s)))
    assert (found[CPU], found[WORKING_SET]) == (10, 100 * MIB)


@pytest.mark.parametrize(
    "blocks",
    [
        pytest.param(lambda s: {"cpu": None, "memory": None}, id="absent"),
        pytest.param(zeros, id="zero"),
        pytest.param(lambda s: {"cpu": cpu(s - 61), "memory": memory(s - 61)}, id="stale"),
    ],
)
def test_containers_stand_in_for_the_pods_blocks(blocks):
    found = second_values(lambda s: pod(s, containers=two_containers(s), **blocks(s)))
    assert (found[CPU], found[WORKING_SET], found[USAGE]) == (7, 70 * MIB, 140 * MIB)
    assert found["k8s_pod_page_faults"] == 40


def test_faults_come_from_containers_where_the_pod_counts_none():
    def old_pod(second):
        block = memory(second, pageFaults=0, majorPageFaults=0)
        return pod(second, memory=block, containers=two_containers(second))

    found = second_values(old_pod)
    assert (found["k8s_pod_page_faults"], found["k8s_pod_major_page_faults"]) == (40, 4)
    assert (found[CPU], found[WORKING_SET]) == (10, 100 * MIB)


def test_a_pods_own_blocks_take_over_without_a_gap():
    pods = {0: pod(0, **zeros(0)), 10: pod(10), 20: pod(20)}
    assert UsageTimeline().pod_series(CPU, pods) == [None, 8, 10]


def test_containers_take_over_from_a_stalled_pod_without_a_gap():
    pods = {s: pod(s, cpu=cpu(min(s, 10))) for s in range(0, 100, 10)}
    assert UsageTimeline().pod_series(CPU, pods) == [None, *[10] * 7, 8, 8]


def from_zero(second, percent):
    faults = {"pageFaults": percent * second, "majorPageFaults": 0}
    return {"cpu": cpu_used(second, second * percent / 100), "memory": memory(second, **faults)}


@pytest.mark.parametrize(
    "make_pod",
    [
        lambda s: pod(s, containers=[container(s, **from_zero(s, 40))], **from_zero(s, 50)),
        lambda s: pod(s, containers=[container(s, **from_zero(s, 50))], cpu=None, memory=None),
        lambda s: pod(s, containers=None, **from_zero(s, 50)),
    ],
    ids=["both", "only the container's", "only the pod's"],
)
def test_counters_that_start_at_zero_have_their_first_rate(make_pod):
    found = second_values(make_pod)
    faults = found["k8s_pod_page_faults"], found["k8s_pod_major_page_faults"]
    assert (found[CPU], faults) == (50, (50, 0))


@pytest.mark.parametrize(
    ("first", "rates"),
    [
        (pod(0, **from_zero(0, 0)), (8, 20)),
        (pod(0, containers=[], **zeros(0)), (None, None)),
    ],
    ids=["its container has counted", "its memory is zero too"],
)
def test_a_pods_contradicted_zero_is_not_a_baseline(first, rates):
    story = UsageTimeline()
    story.poll(0, first)
    found = story.pod_values(10, pod(10))
    assert (found.get(CPU), found.get("k8s_pod_page_faults")) == rates


def test_a_pods_baseline_outlasts_a_blank_sample():
    pods = {0: pod(0), 10: pod(10, containers=[], **zeros(10)), 20: pod(20)}
    assert UsageTimeline().pod_series(CPU, pods) == [None, None, 10]


def test_a_sum_of_containers_waits_for_one_that_restarted():
    def restarted(second):
        fresh = container(second, "sidecar", startTime=stamp(15), cpu=cpu(second, 50))
        return pod(second, cpu=None, containers=[container(second, "app", 3), fresh])

    pods = {s: pod(s, cpu=None, containers=two_containers(s)) for s in (0, 10)}
    pods |= {s: restarted(s) for s in (20, 30)}
    assert UsageTimeline().pod_series(CPU, pods) == [None, 7, None, 53]


@pytest.mark.parametrize("usage", [None, 0])
def test_the_working_set_stands_in_for_usage(usage):
    found = second_values(lambda s: pod(s, memory=memory(s, usageBytes=usage)))
    assert found[USAGE] == 100 * MIB


@pytest.mark.parametrize("order", [1, -1])
@pytest.mark.parametrize(
    "duplicate",
    [
        pytest.param(lambda s: container(s, startTime=stamp(-1), **zeros(s)), id="no usage"),
        pytest.param(lambda s: container(s, "app", 99, 9, startTime=stamp(-5000)), id="earlier"),
        pytest.param(lambda s: container(s - 3, mib=79), id="same start, read before"),
    ],
)
def test_a_container_listed_twice_counts_once(duplicate, order):
    metrics = second_poll(
        lambda s: pod(s, cpu=None, memory=None, containers=[container(s), duplicate(s)][::order])
    )
    found = values(metrics, pod_name="web")
    assert (found[CPU], found[WORKING_SET]) == (8, 80 * MIB)
    assert values(metrics)["k8s_containers_count"] == 1


def test_an_all_zero_container_is_not_running():
    metrics = second_poll(lambda s: pod(s, containers=[container(s, **zeros(s))]))
    assert values(metrics)["k8s_containers_count"] == 0
    assert values(metrics)["k8s_pods_count_total"] == 1


def test_a_windows_pod_publishes_what_it_has():
    def windows_pod(second):
        block = {"time": stamp(second), "usageBytes": 0, "workingSetBytes": MIB, "pageFaults": 0}
        return pod(second, memory=block, network=None, containers=[container(second, memory=block)])

    assert second_values(windows_pod) == {CPU: 10, USAGE: MIB, WORKING_SET: MIB}


def test_a_block_without_a_time_gives_gauges_only():
    def untimed(s):
        blocks = {"cpu": cpu(s) | {"time": None}, "memory": memory(s, time=None)}
        return pod(s, containers=None, network=None, **blocks)

    assert second_values(untimed) == {USAGE: 200 * MIB, WORKING_SET: 100 * MIB}


def test_labels_are_sorted_by_key_and_left_out_when_there_are_none():
    labelled = pod(0, labels={"tier": "front", "app.io/name": "x", "app": "web"})
    points = UsageTimeline().poll(0, labelled, pod(0, "db", labels={}))["points"]
    assert [point["dimensions"] for point in points[-2:]] == [
        {
            "namespace": "shop",
            "pod_name": "web",
            "pod_uid": "uid-web",
            "labels": "app:web,app.io/name:x,tier:front",
        },
        {"namespace": "shop", "pod_name": "db", "pod_uid": "uid-db"},
    ]


def test_a_pod_and_its_successor_in_one_summary_are_two_pods():
    story = UsageTimeline()
    for s in (0, 10):
        metrics = story.poll(s, pod(s, "db", uid="old"), pod(s, "db", uid="new", percent=30))
    assert values(metrics, pod_name="db", pod_uid="old")[CPU] == 10
    assert values(metrics, pod_name="db", pod_uid="new")[CPU] == 30
