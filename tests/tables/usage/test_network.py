import pytest

from tests.support.timeline import stamp
from tests.support.usage import UsageTimeline, interface, network, node_stats, pod, values


def second_poll(make_pods, make_network=lambda s: node_stats(s)["network"]):
    story = UsageTimeline()
    for second in (0, 10):
        metrics = story.poll(second, *make_pods(second), network=make_network(second))
    return metrics


def calico(second):
    rates = {"cali1": 9000, "tunl0": 8000, "lo": 7000, "docker0": 6000, "ens5": 300, "ens6": 20}
    return network(second, *(interface(second, *each) for each in rates.items()), default=False)


@pytest.mark.parametrize(
    ("make_network", "rate"),
    [
        (
            lambda s: network(s, interface(s), interface(s, "net1", 30), interface(s, "sit0", 0)),
            1030,
        ),
        (lambda s: network(s, interface(s), interface(s)), 1000),
        (lambda s: network(s, interface(s, "ens5"), default=False), 1000),
        (lambda s: network(s) | {"interfaces": [interface(s, "net1", 30)]}, 1030),
        (lambda s: {"time": stamp(s), "rxBytes": interface(s)["rxBytes"]}, 1000),
    ],
    ids=["several", "listed twice", "no default", "default not listed", "no list"],
)
def test_a_pod_counts_each_of_its_interfaces_once(make_network, rate):
    metrics = second_poll(lambda s: [pod(s, network=make_network(s))])
    assert values(metrics, pod_name="web")["k8s_pod_rx_bytes"] == rate


@pytest.mark.parametrize(
    ("make_network", "rate"),
    [
        (lambda s: network(s, interface(s), interface(s, "eth1", 9000)), 1000),
        (lambda s: calico(s) | {"name": "ens6"}, 20),
        (calico, 300),
        (lambda s: network(s, interface(s, "cni0"), default=False), None),
    ],
    ids=["default", "default only named", "busiest real one", "no real one"],
)
def test_a_node_counts_one_interface(make_network, rate):
    assert values(second_poll(lambda s: [], make_network)).get("k8s_node_rx_bytes") == rate


def test_a_host_network_pod_has_no_network_metrics_and_stays_out_of_the_sums():
    metrics = second_poll(lambda s: [pod(s), pod(s, "agent", hostNetwork=True)])
    assert "k8s_pod_rx_bytes" not in values(metrics, pod_name="agent")
    assert values(metrics, namespace="shop")["k8s_namespace_rx_bytes"] == 1000
    assert (
        values(metrics)["k8s_pods_rx_bytes"] == values(metrics)["k8s_containers_rx_bytes"] == 1000
    )
    assert values(metrics)["k8s_pods_cpu_usage"] == 20


def test_a_pod_stays_on_the_host_network_while_the_producer_restarts():
    pods = {0: pod(0, hostNetwork=True), 10: pod(10), 20: pod(20)}
    assert UsageTimeline().pod_series("k8s_pod_rx_bytes", pods) == [None, None, None]


def like_the_node(second):
    return node_stats(second - 5)["network"]


@pytest.mark.parametrize(
    ("of_pod", "of_node"),
    [(like_the_node, lambda s: node_stats(s)["network"]), (calico, calico)],
    ids=["repeats the node's counters", "lists the node's pod links"],
)
def test_an_unknown_pod_with_the_nodes_network_is_taken_for_host_network(of_pod, of_node):
    metrics = second_poll(lambda s: [pod(s), pod(s, "agent", network=of_pod(s))], of_node)
    assert values(metrics)["k8s_pods_rx_bytes"] == 1000


def test_the_pod_object_overrules_that_guess():
    metrics = second_poll(lambda s: [pod(s, network=like_the_node(s), hostNetwork=False)])
    assert values(metrics)["k8s_pods_rx_bytes"] == 50_000
