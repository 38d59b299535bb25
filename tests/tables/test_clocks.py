"""The ledger's alarm rings after 30 quiet seconds. Live ticks here are 10 s apart."""

import pytest

from streams import ticks
from streams.dead_letters import Place
from streams.envelope import RECORDING
from streams.times import DAY_S, HOUR_S
from streams.topics import KUBELET, METRICS
from tables.machine import Machine
from tables.stores import MemoryStore
from tables.table import Table
from tests.support.ledger import Deposit, Ledger
from tests.support.timeline import START_S, Outputs


class Partition:
    def __init__(self):
        self.store = MemoryStore()
        self.restart()

    def restart(self):
        self.machine = Machine(Ledger(), Table(self.store))

    def feed(self, message, arrived=0):
        outputs = self.machine.process(message, Place(), START_S + arrived)
        self.machine.table.flush()
        return Outputs(outputs)

    def deposit(self, second, account="a", *, arrived=None, recording=None):
        extensions = {RECORDING: recording} if recording else None
        message = Deposit(account, 1).to_message(START_S + second, extensions=extensions)
        return self.feed(message, second if arrived is None else arrived)

    def tick(self, times=1):
        return [r for _ in range(times) for r in rung(self.feed(ticks.live_tick(KUBELET, 10, 0)))]


def rung(outputs):
    """Whose alarms rang, and at which second of their own clocks."""
    events = outputs.events(METRICS)
    return [(event.subject, event.time_s - START_S) for event in events if b"quiet" in event.data]


@pytest.fixture
def partition():
    return Partition()


def test_an_alarm_never_rings_early_though_the_first_tick_may_come_at_once(partition):
    partition.deposit(0)
    assert partition.tick(3) == []
    assert partition.tick() == [("a", 30)]


def test_a_skewed_source_waits_as_long_and_keeps_its_own_time(partition):
    partition.deposit(0)
    partition.deposit(-DAY_S, "behind", arrived=0)
    partition.deposit(50, "ahead", arrived=0)
    assert partition.tick(3) == []
    assert sorted(partition.tick()) == [("a", 30), ("ahead", 80), ("behind", 30 - DAY_S)]


def test_one_record_dated_ahead_moves_a_live_clock_by_a_minute_at_most(partition):
    partition.deposit(3000, arrived=0)
    assert partition.deposit(100).events(METRICS)[0].time_s == START_S + 100


def test_our_own_downtime_is_not_silence(partition):
    partition.deposit(0)
    assert rung(partition.deposit(HOUR_S)) == []
    assert partition.tick(3) == []


def test_a_restart_keeps_the_time_already_waited(partition):
    partition.deposit(0)
    partition.tick(3)
    partition.restart()
    assert partition.tick() == [("a", 30)]


def test_a_record_dated_in_the_past_does_not_turn_the_clock_back(partition):
    partition.deposit(100)
    [balance] = partition.deposit(0, arrived=100).events(METRICS)
    assert balance.time_s == START_S + 100


def test_a_record_dated_years_ahead_is_refused_and_the_clock_runs_on(partition):
    partition.deposit(0)
    [reason] = partition.deposit(3650 * DAY_S, arrived=5).refusals
    assert "check its sender's clock" in reason
    partition.deposit(10)
    assert partition.tick(4) == [("a", 40)]


def test_a_guests_time_stands_in_only_until_the_source_has_its_own(partition):
    def now_after(second, *, guest):
        partition.machine.rules.guest_types = {Deposit.event_type} if guest else set()
        return partition.deposit(second).events(METRICS)[0].time_s - START_S

    assert now_after(500, guest=True) == 500
    assert now_after(100, guest=False) == 100
    assert now_after(600, guest=True) == 100


def test_timers_leave_recorded_sources_alone(partition):
    partition.deposit(0, recording="r1")
    assert not partition.machine.clocks.has_live_alarms
    assert partition.tick(10) == []


def test_a_recording_ticks_only_its_own_sources(partition):
    partition.deposit(0, "live")
    partition.deposit(0, "mine", recording="r1")
    partition.deposit(0, "other", recording="r2")
    tick = ticks.recorded_tick(KUBELET, "r1", START_S + 100)
    assert rung(partition.feed(tick)) == [("mine", 30)]


def test_a_tick_reads_nothing_of_sources_that_are_not_due(partition):
    for number in range(100):
        partition.deposit(0, f"account-{number}")
    partition.store.get = lambda key: pytest.fail(f"read {key!r}")
    assert partition.tick(3) == []
