from tests.support.timeline import stamp
from tests.support.usage import UsageTimeline, failed_poll, poll, statuses

NODE = {"cluster": "prod", "hostname": "node-1"}


def fail(story, seconds):
    return [s for second in seconds for s in statuses(story.send(second, failed_poll(second)))]


def test_only_the_first_good_poll_says_ok():
    story = UsageTimeline()
    for second in (0, 10, 20):
        story.poll(second)
    assert statuses(story.outputs) == [NODE | {"status": "ok", "since": stamp(0)}]


def test_a_minute_of_failures_is_reported_once_and_so_is_the_recovery():
    story = UsageTimeline()
    story.poll(0)
    assert fail(story, range(10, 70, 10)) == []
    failing = NODE | {"status": "failing", "since": stamp(10), "error": "connection refused"}
    assert fail(story, [70]) == [failing]
    assert fail(story, range(80, 500, 10)) == []
    assert statuses(story.send(500, poll(500))) == [NODE | {"status": "ok", "since": stamp(500)}]


def test_a_good_poll_restarts_the_minute():
    story = UsageTimeline()
    fail(story, range(0, 60, 10))
    story.poll(60)
    assert fail(story, range(70, 130, 10)) == []


def test_five_minutes_without_a_poll_is_silence():
    story = UsageTimeline()
    story.poll(10)
    assert statuses(story.wait_until(309)) == []
    assert statuses(story.wait_until(310)) == [NODE | {"status": "silent", "since": stamp(10)}]
    assert statuses(story.wait_until(2000)) == []
    assert [report["status"] for report in statuses(story.send(2000, poll(2000)))] == ["ok"]


def test_the_end_of_a_recording_is_not_silence():
    story = UsageTimeline()
    story.poll(0)
    assert statuses(story.end()) == []
