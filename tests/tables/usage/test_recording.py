"""Ten minutes of a real kubelet."""

import msgspec
import pytest

from streams.kubelet import Poll
from streams.records import decode, encode
from streams.topics import METRICS, USAGE
from streams.usage import Metrics, Usage
from tables.usage.catalogue import CATALOGUE
from tests.support.timeline import START_S
from tests.support.usage import UsageTimeline, cluster_windows, node_windows, recorded_polls, values

THE_36 = """
    k8s_check k8s_pods_count_total k8s_containers_count k8s_pods_count
    k8s_pod_cpu_usage k8s_pod_memory_usage k8s_pod_page_faults k8s_pod_major_page_faults
    k8s_pod_rx_bytes k8s_pod_tx_bytes k8s_pod_rx_errors k8s_pod_tx_errors
    k8s_namespace_cpu_usage k8s_namespace_memory_usage k8s_namespace_page_faults
    k8s_namespace_major_page_faults k8s_namespace_rx_bytes k8s_namespace_tx_bytes
    k8s_namespace_rx_errors k8s_namespace_tx_errors
    k8s_pods_cpu_usage k8s_pods_memory_usage k8s_pods_page_faults k8s_pods_major_page_faults
    k8s_pods_rx_bytes k8s_pods_tx_bytes k8s_pods_rx_errors k8s_pods_tx_errors
    k8s_containers_cpu_usage k8s_containers_memory_usage k8s_containers_page_faults
    k8s_containers_major_page_faults k8s_containers_rx_bytes k8s_containers_tx_bytes
    k8s_containers_rx_errors k8s_containers_tx_errors
"""


def replayed(polls):
    story = UsageTimeline()
    for poll in polls:
        story.send(poll.time.timestamp() - START_S, poll)
    story.end()
    assert story.outputs.refusals == []
    return story.outputs


@pytest.fixture(scope="module")
def outputs():
    return replayed(recorded_polls())


def points(outputs):
    return [point for record in outputs.on(METRICS) for point in record["points"]]


def pod_points(outputs, workload):
    return [p for p in points(outputs) if p["dimensions"].get("pod_name", "").startswith(workload)]


def test_a_pod_limited_to_a_quarter_core_reads_about_25_percent(outputs):
    readings = [point["values"].get("k8s_pod_cpu_usage") for point in pod_points(outputs, "crunch")]
    rates = [reading for reading in readings if reading is not None]
    assert len(rates) >= 40
    assert 22 <= min(rates) <= max(rates) <= 29


def test_all_36_metrics_appear(outputs):
    names = set(THE_36.split())
    assert len(names) == 36
    assert names <= {name for point in points(outputs) for name in point["values"]}


def test_the_catalogue_lists_exactly_what_is_published(outputs):
    published = {
        (name, tuple(point["dimensions"])) for point in points(outputs) for name in point["values"]
    }
    assert published == {(metric.name, metric.dimensions) for metric in CATALOGUE}


def test_no_value_is_negative(outputs):
    assert min(value for point in points(outputs) for value in point["values"].values()) == 0


def test_failed_polls_give_a_zero_check_and_nothing_else(outputs):
    failed = [record["points"] for record in outputs.on(METRICS) if not values(record)["k8s_check"]]
    assert failed == 13 * [[{"dimensions": {}, "values": {"k8s_check": 0}}]]


def test_the_host_network_pod_is_not_in_the_network_sums(outputs):
    agent = pod_points(outputs, "node-agent")
    assert len(agent) >= 40
    assert not [name for point in agent for name in point["values"] if "x_" in name]
    for record in outputs.on(METRICS):
        assert "k8s_namespace_rx_bytes" not in values(record, namespace="monitoring")
        received = sum(point["values"].get("k8s_pod_rx_bytes", 0) for point in record["points"])
        assert values(record).get("k8s_pods_rx_bytes", 0) == pytest.approx(received)


def test_without_pod_facts_the_same_pods_have_network_metrics(outputs):
    polls = list(recorded_polls())
    for stats in (stats for poll in polls if poll.summary for stats in poll.summary.pods):
        stats.host_network = None
    assert replayed(polls).on(METRICS) == outputs.on(METRICS)


def test_each_minute_has_a_node_window_and_a_cluster_window(outputs):
    nodes, clusters = node_windows(outputs), cluster_windows(outputs)
    assert len(nodes) == 11
    assert [window["start"] for window in clusters] == [window["start"] for window in nodes]
    for node, cluster in zip(nodes, clusters, strict=True):
        assert values(cluster) == {name: {"avg": v["avg"]} for name, v in values(node).items()}


@pytest.mark.parametrize(("topic", "shape"), [(METRICS, Metrics), (USAGE, Usage)])
def test_outputs_fit_their_record_types(outputs, topic, shape):
    for record in outputs.on(topic):
        assert msgspec.json.decode(encode(msgspec.convert(record, shape))) == record


def test_a_poll_survives_being_recorded():
    for poll in recorded_polls():
        assert decode(encode(poll), Poll) == poll
