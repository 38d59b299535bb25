"""Hourly usage by workload, on generated windows."""

from streams.node_reports import ContainerWindow, PodWindow, PodWindows
from streams.times import HOUR_S
from streams.topics import OBJECTS, WORKLOAD_USAGE
from tables.capacity.state import HOUR_PARTS, HOURS
from tests.support.objects import MIB, pod
from tests.support.timeline import at, stamp
from tests.support.web import watched


def close(watch, end, name, percent, *, node="node-1", share=1, sent=None):
    figures = percent, percent, 100 * MIB, 100 * MIB
    report = PodWindows(
        cluster="prod",
        hostname=node,
        start=at(end - 60),
        end=at(end),
        pods=[PodWindow("shop", name, f"Pod-{name}", *figures)],
        containers=[ContainerWindow(0, "app", *figures)],
        shares=[share],
    )
    watch.send(sent or end, report)


def published(watch):
    return [
        (each["start"], w["name"], w["replicasAvg"], w["cpuAvgCores"], w["memoryAvgBytes"] / MIB)
        for each in watch.outputs.on(WORKLOAD_USAGE)
        for w in each["workloads"]
    ]


def test_an_hour_is_published_once_with_its_pods_added_up_and_then_forgotten():
    watch = watched(pod("web-1"), pod("web-2", node="node-2"))
    for end in range(60, HOUR_S + 16 * 60, 60):
        close(watch, end, "web-1", 50)
        close(watch, end, "web-2", 100, node="node-2", share=0.5)
    assert published(watch) == [(stamp(0), "web", 1.5, 1, 150)]
    watch.wait_until(6 * HOUR_S)
    assert published(watch)[-1] == (stamp(HOUR_S), "web", 0.375, 0.25, 37.5)
    for shelf in (HOURS, HOUR_PARTS):
        assert not list(shelf.scan(watch.table(OBJECTS)))


def test_a_revised_window_counts_once_and_a_late_one_is_added():
    watch = watched(pod("web-1"), pod("web-2", node="node-2"))
    for _ in range(2):
        close(watch, 60, "web-1", 600)
        watch.end()
    close(watch, 60, "web-2", 600, node="node-2", sent=HOUR_S)
    watch.end()
    assert [cores for *_, cores, _ in published(watch)] == [0.1, 0.2]


def test_a_recordings_last_window_counts_when_it_comes_after_the_end():
    watch = watched(pod("web-1"))
    watch.heartbeat(70)
    watch.end()
    close(watch, 60, "web-1", 600, sent=70)
    assert [cores for *_, cores, _ in published(watch)] == [0.1]
