from streams import ticks
from streams.topics import KUBELET, NODE_WINDOWS, OBJECTS
from tables.usage.nodes import NodeUsage
from tables.usage.settings import UsageSettings
from tests.support.timeline import START_S, Outputs, stamp
from tests.support.usage import (
    MIB,
    UsageTimeline,
    cluster_windows,
    failed_poll,
    node_windows,
    pod,
    poll,
    values,
)

WORKING_SET = "k8s_pod_memory_working_set"


def spread(avg, low, high, unit=1):
    return {"avg": avg * unit, "min": low * unit, "max": high * unit}


def test_a_later_poll_closes_the_window():
    story = UsageTimeline()
    for second, mib in {15: 100, 35: 500, 59: 300}.items():
        story.poll(second, pod(second, mib=mib))
    assert node_windows(story.outputs) == []
    [window] = node_windows(story.send(60, poll(60, pod(60, mib=900))))
    assert (window["start"], window["end"], window["hostname"]) == (stamp(0), stamp(60), "node-1")
    assert values(window, pod_name="web")[WORKING_SET] == spread(300, 100, 500, MIB)
    assert values(window, pod_name="web")["k8s_pod_cpu_usage"] == spread(10, 10, 10)


def test_the_grace_period_closes_a_quiet_nodes_window_once():
    story = UsageTimeline()
    story.poll(50, pod(50))
    assert node_windows(story.wait_until(79)) == []
    assert len(node_windows(story.wait_until(80))) == 1
    assert node_windows(story.send(90, poll(90))) == []


def test_the_end_of_a_recording_closes_the_window_once():
    story = UsageTimeline()
    story.poll(0, pod(0))
    outputs = story.end()
    assert len(node_windows(outputs)) == len(cluster_windows(outputs)) == 1
    assert story.end() == []


def test_a_poll_after_the_grace_period_revises_the_window_and_counts_once():
    story = UsageTimeline()
    story.poll(0, pod(0, mib=100))
    story.poll(50, pod(50, mib=300))
    story.wait_until(100)
    nodes = [values(w, pod_name="web")[WORKING_SET] for w in node_windows(story.outputs)]
    assert nodes == [spread(100, 100, 100, MIB), spread(200, 100, 300, MIB)]
    _, cluster = cluster_windows(story.outputs)
    assert (cluster["start"], cluster["nodes"], cluster["revision"]) == (stamp(0), 1, 2)
    assert values(cluster)["k8s_pods_memory_working_set"] == {"avg": 200 * MIB}
    assert values(cluster)["k8s_pods_cpu_usage"] == {"avg": 10}


def test_a_pod_covers_its_polls_and_a_namespace_all_good_ones():
    story = UsageTimeline()
    story.poll(0, pod(0))
    story.send(10, failed_poll(10))
    for second in (20, 30, 40):
        story.poll(second)
    [window] = node_windows(story.end())
    assert values(window, pod_name="web")[WORKING_SET] == spread(100, 100, 100, MIB)
    assert values(window, namespace="shop") == {
        "k8s_pods_count": spread(0.25, 0, 1),
        "k8s_namespace_memory_usage": spread(50, 0, 200, MIB),
        "k8s_namespace_memory_working_set": spread(25, 0, 100, MIB),
    }
    assert values(window)["k8s_check"] == spread(0.8, 0, 1)


def test_a_window_holds_nothing_of_the_one_before():
    story = UsageTimeline()
    for second in (40, 50):
        story.poll(second, pod(second))
    story.send(60, failed_poll(60))
    [window] = node_windows(story.end())
    assert window["points"] == [{"dimensions": {}, "values": {"k8s_check": spread(0, 0, 0)}}]


def test_a_relabelled_pod_is_one_point_with_its_last_labels():
    story = UsageTimeline()
    story.poll(0, pod(0, mib=100))
    story.poll(10, pod(10, mib=300, labels={"v": "2"}))
    [window] = node_windows(story.end())
    assert values(window, pod_name="web", labels="v:2")[WORKING_SET]["avg"] == 200 * MIB


def test_pod_windows_go_to_the_findings_agent():
    story = UsageTimeline()
    story.poll(0, pod(0, mib=100))
    story.poll(10, pod(10, mib=300))
    [report] = story.end().on(OBJECTS)
    assert report["pods"] == [["shop", "web", "uid-web", 10, 10, 200 * MIB, 300 * MIB]]


def test_windows_do_not_overlap_when_their_length_is_changed():
    story = UsageTimeline()
    story.poll(70)
    story.pipeline.machines[KUBELET].rules = NodeUsage(UsageSettings(window_seconds=300))
    for second in (130, 310):
        story.poll(second)
    story.end()
    spans = [(window["start"], window["end"]) for window in node_windows(story.outputs)]
    assert spans == [(stamp(60), stamp(120)), (stamp(120), stamp(300)), (stamp(300), stamp(600))]


def test_a_live_backlog_cuts_no_window_short():
    pipeline = UsageTimeline().pipeline
    outputs = Outputs()

    def wait(seconds):
        for topic in (KUBELET, NODE_WINDOWS):
            outputs.extend(pipeline.feed(ticks.live_tick(topic, seconds, START_S), START_S + 999))

    outputs += pipeline.feed(poll(50).to_message(START_S + 50), START_S + 50)
    for _ in range(20):
        wait(10)
    for second in range(60, 130, 10):
        outputs += pipeline.feed(poll(second).to_message(START_S + second), START_S + 250)
        wait(1)
    assert [window["start"] for window in node_windows(outputs)] == [stamp(0), stamp(60)]
