"""Each pair's worst state and transitions by UTC day, and the counts made from them."""

import random
from collections import Counter

import pytest

from streams.times import DAY_S, HOUR_S
from tables.fleet.queries import counts, pairs
from tests.support.fleet import FleetTimeline, policy, replicated_event, status

OK, BAD = "compliant", "nonCompliant"


def noon(day):
    return (day - 1) * DAY_S + 12 * HOUR_S


def days(fleet, cluster="a", **filters):
    (history,) = pairs.pair_histories(fleet.state, cluster=cluster, **filters)
    return [(each.day.day, each.state, each.transitions) for each in history.days]


def test_a_day_keeps_its_worst_state_and_true_transitions_across_midnight():
    fleet = FleetTimeline()
    fleet.delta(100, status(ok="a"))
    fleet.delta(200, status(bad="a"))
    fleet.delta(300, status(ok="a"))
    fleet.delta(400, status(ok="a"))
    fleet.delta(DAY_S - 1, status(pending="a"))
    fleet.delta(DAY_S + 1, status(ok="a"))
    fleet.beat(noon(3))
    assert days(fleet) == [(1, BAD, 3), (2, "pending", 1), (3, OK, 0)]


@pytest.mark.parametrize(
    ("states", "worst"),
    [
        (["bad", "pending"], BAD),
        (["pending", "unknown"], "pending"),
        (["unknown", "ok"], "unknown"),
    ],
)
def test_the_worst_is_non_compliant_then_pending_then_unknown(states, worst):
    for order in (states, states[::-1]):
        fleet = FleetTimeline()
        for second, state in enumerate(order):
            fleet.delta(second, status(**{state: "a"}))
        assert days(fleet) == [(1, worst, 1)]


def test_a_quiet_day_carries_the_state_on_and_stores_nothing():
    fleet = FleetTimeline()
    fleet.delta(noon(1), status(bad="a"))
    fleet.beat(noon(2))
    paths = set(fleet.stored())
    fleet.beat(noon(3))
    assert set(fleet.stored()) - paths == set()
    fleet.delta(noon(4), status(ok="a"))
    assert days(fleet) == [(1, BAD, 0), (2, BAD, 0), (3, BAD, 0), (4, BAD, 1)]


def test_a_silent_hubs_days_carry_the_state_on_and_are_stale():
    fleet = FleetTimeline()
    fleet.delta(noon(1), status(bad="a"))

    def staleness():
        (history,) = pairs.pair_histories(fleet.state)
        totals = list(counts.daily_counts(fleet.state, "hub"))
        assert [each.non_compliant for each in totals] == [1, 1, 1]
        assert [each.stale for each in totals] == [each.stale for each in history.days]
        return [each.stale for each in totals]

    fleet.wait_until(noon(3))
    assert staleness() == [False, True, True]
    fleet.beat(noon(3))
    assert staleness() == [False, True, False]


def test_an_active_hubs_new_day_is_not_stale_before_its_first_heartbeat():
    fleet = FleetTimeline()
    fleet.delta(DAY_S - 10, status(ok="a"))
    fleet.wait_until(DAY_S + 10)
    assert [each.stale for each in counts.daily_counts(fleet.state, "hub")] == [False, False]


def test_events_do_not_change_history():
    fleet = FleetTimeline()
    fleet.delta(0, status(ok="a"))
    fleet.replicated_events(10, replicated_event(10))
    assert days(fleet) == [(1, OK, 0)]


def test_a_deleted_policy_keeps_its_days_and_its_group():
    fleet = FleetTimeline()
    fleet.specs(noon(1), [policy(standards="NIST")])
    fleet.delta(noon(1), status(bad="a"))
    fleet.specs(noon(2), [])
    fleet.beat(noon(3))
    assert days(fleet) == [(1, BAD, 0), (2, BAD, 0)]
    assert [each.group for each in counts.daily_counts(fleet.state, "standard")] == ["NIST"] * 2


def test_history_covers_the_configured_days():
    fleet = FleetTimeline(history_days=3)
    fleet.delta(noon(1), status(ok="a"))
    fleet.delta(noon(2), status(bad="a"))
    fleet.beat(noon(5))
    assert days(fleet) == [(3, BAD, 0), (4, BAD, 0), (5, BAD, 0)]
    assert days(fleet, days=1) == [(5, BAD, 0)]
    assert not [
        path for path in fleet.stored() if path.startswith(("pair-days", "worst", "opening"))
    ]


@pytest.mark.parametrize("seed", range(10))
def test_history_equals_a_row_kept_for_every_pair_and_day(seed):
    chance, fleet = random.Random(seed), FleetTimeline()
    ranking = {"ok": OK, "unknown": "unknown", "pending": "pending", "bad": BAD}
    now, seen, moves = {}, {}, Counter()
    for day in range(1, 9):
        seen |= {(*pair, day): {state} for pair, state in now.items()}
        fleet.beat(noon(day))
        for second in range(chance.choice([0, 0, 1, 4]) + (day == 1)):
            everything = [(name, cluster) for name in ("p1", "p2") for cluster in "abc"]
            new = {
                pair: chance.choice(list(ranking)) for pair in everything if chance.random() < 0.7
            }
            for pair, state in new.items():
                seen.setdefault((*pair, day), set()).add(state)
                moves[*pair, day] += now.get(pair, state) != state
            entries = [
                status(name, **{s: [c for c in "abc" if new.get((name, c)) == s] for s in ranking})
                for name in ("p1", "p2")
            ]
            fleet.base(noon(day) + second, f"{day}{second}.0", *entries)
            now = new
    worst = {key: ranking[max(states, key=list(ranking).index)] for key, states in seen.items()}

    assert {
        (history.policy_id, history.cluster, each.day.day): (each.state, each.transitions)
        for history in pairs.pair_histories(fleet.state)
        for each in history.days
    } == {key: (state, moves[key]) for key, state in worst.items()}
    for by, part in (("policy", 0), ("cluster", 1)):
        expected, found = Counter(), Counter()
        for key, state in worst.items():
            expected[key[part], key[2], state] += 1
            expected[key[part], key[2], "moves"] += moves[key]
        for each in counts.daily_counts(fleet.state, by):
            numbers = (
                each.compliant,
                each.unknown,
                each.pending,
                each.non_compliant,
                each.transitions,
            )
            for name, number in zip([*ranking.values(), "moves"], numbers, strict=True):
                found[each.group, each.day.day, name] = number
        assert found == expected
