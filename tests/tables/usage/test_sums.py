from streams.topics import METRICS
from tests.support.usage import (
    MIB,
    UsageTimeline,
    container,
    cpu_used,
    node_stats,
    pod,
    poll_of,
    values,
)


def system(second):
    names = {"kubelet": 5, "runtime": 7, "pods": 500}
    return [container(second, name, percent, 10) for name, percent in names.items()]


def test_pods_add_up_by_namespace_and_node_and_with_system_containers():
    story = UsageTimeline()
    for s in (0, 10):
        pods = pod(s), pod(s, "cart", percent=20), pod(s, "job", "batch", percent=40)
        metrics = story.poll(s, *pods, systemContainers=system(s))
    shop, overall = values(metrics, namespace="shop"), values(metrics)
    assert (shop["k8s_pods_count"], shop["k8s_namespace_cpu_usage"]) == (2, 30)
    assert (overall["k8s_pods_count_total"], overall["k8s_containers_count"]) == (3, 5)
    assert (overall["k8s_pods_cpu_usage"], overall["k8s_containers_cpu_usage"]) == (70, 82)
    assert overall["k8s_containers_memory_working_set"] == 320 * MIB
    assert (overall["k8s_node_cpu_usage"], overall["k8s_check"]) == (150, 1)


def test_a_sum_of_rates_is_left_out_while_no_pod_has_one():
    story = UsageTimeline()
    story.poll(0, systemContainers=system(0))
    metrics = story.poll(10, pod(10), systemContainers=system(10))
    assert not {"k8s_pods_cpu_usage", "k8s_containers_cpu_usage"} & values(metrics).keys()
    assert "k8s_namespace_cpu_usage" not in values(metrics, namespace="shop")
    assert values(metrics)["k8s_pods_memory_working_set"] == 100 * MIB


def test_a_new_pod_does_not_blank_the_sums():
    story = UsageTimeline()
    story.poll(0, pod(0))
    assert values(story.poll(10, pod(10), pod(10, "new")))["k8s_pods_cpu_usage"] == 10


def test_with_no_pods_their_sums_are_zero():
    story = UsageTimeline()
    first, second = (values(story.poll(s, systemContainers=system(s))) for s in (0, 10))
    assert first["k8s_pods_cpu_usage"] == first["k8s_pods_count_total"] == 0
    assert "k8s_containers_cpu_usage" not in first
    assert second["k8s_containers_cpu_usage"] == 12


def test_a_system_container_whose_cpu_is_not_measured_still_counts_its_memory():
    story = UsageTimeline()
    for s in (0, 10):
        kubelet = container(s, "kubelet", cpu=cpu_used(s, 0))
        overall = values(story.poll(s, pod(s), systemContainers=[kubelet]))
    assert overall["k8s_containers_cpu_usage"] == 10
    assert overall["k8s_containers_memory_working_set"] == 180 * MIB


def test_a_summary_that_does_not_list_pods_says_nothing_of_them():
    story = UsageTimeline()
    [metrics] = story.send(0, poll_of(0, {"node": node_stats(0), "pods": None})).on(METRICS)
    assert list(values(metrics)) == [
        "k8s_check",
        "k8s_node_memory_usage",
        "k8s_node_memory_working_set",
    ]


def test_a_pod_with_no_figures_is_counted_but_has_no_point():
    metrics = UsageTimeline().poll(0, {"podRef": {"namespace": "shop", "name": "web"}}, {})
    assert [point["dimensions"] for point in metrics["points"]] == [{}, {"namespace": "shop"}]
    assert values(metrics, namespace="shop") == {"k8s_pods_count": 1}


def test_a_pod_listed_twice_counts_once():
    assert values(UsageTimeline().poll(0, pod(0), pod(0)))["k8s_pods_count_total"] == 1
