"""Writes a policy's records as the intervals of its pairs."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from sqlalchemy import Connection, select

from fleetstream.history import periods, schema
from fleetstream.history.ordering import Dated, Report, by_subject
from fleetstream.history.statements import Row, chunks, insert, row_of
from fleetstream.history.text import stored_name
from fleetstream.history.timelines import Span, overwrite
from streams.fleet import Compliance

# Every policy of a hub lists the same clusters.
_cluster_name = lru_cache(maxsize=2**14)(stored_name)


class _Interval(NamedTuple):
    cluster_key: int
    from_s: int
    until_s: int
    state: str
    violated_s: int | None


def write_compliance(connection: Connection, records: Sequence[Dated[Compliance]]) -> None:
    cluster_keys, added = periods.ClusterKeys(connection), list[Row]()
    for hub, policy_id, reports in by_subject(connection, records, lambda r: (r.hub, r.policy_id)):
        if (key := _write_policy(connection, hub, policy_id, reports)) is None:
            continue
        since_s = min(map(_earliest_s, reports))
        stored = _read(connection, key, since_s)
        timelines: dict[int, list[Span]] = defaultdict(list)
        for each in stored:
            timelines[each.cluster_key].append(Span(each.from_s, each.until_s, each.state))
        for policy, from_s, until_s, _ in reports:
            by_name = _states(policy)
            # Of a late record, the pair's later states have been dated back already.
            earlier = _dated_earlier(policy) if until_s == schema.OPEN_S else {}
            keys = cluster_keys.of(hub, [*by_name, *earlier])
            states = {keys[name]: state for name, state in by_name.items()}
            for name, time_s in earlier.items():
                _begin_earlier(timelines[keys[name]], time_s, from_s, by_name.get(name))
            _apply(timelines, states, from_s, until_s)
            for name, heard_s in _fell_silent(policy).items():
                _backdate_unknown(timelines[keys[name]], heard_s, earlier.get(name, from_s))
        before, after = set(stored), set(_intervals(timelines, stored, since_s))
        _delete(connection, key, before - after)
        added += ({"policy_key": key, **each._asdict()} for each in sorted(after - before))
    insert(connection, schema.pair_states, added)


def _write_policy(
    connection: Connection, hub: str, policy_id: str, reports: Sequence[Report[Compliance]]
) -> int | None:
    """Returns its key, unless all that is known of it is its tombstone."""
    table, c = schema.policies, schema.policies.c
    query = select(c.policy_key, c.name).where(c.policy_id == policy_id, c.hub == hub)
    stored = connection.execute(query).one_or_none()
    key: int | None = stored.policy_key if stored else None
    name = stored.name if stored else None
    if not (reports := [report for report in reports if not report.is_tombstone]):
        return key
    named = next((each.record for each in reports if each.record.name is not None), None)
    names = row_of(table, name=named.name, namespace=named.namespace) if named else {}
    if key is None:
        row = {"hub": hub, "policy_id": policy_id} | names
        key = connection.execute(table.insert().returning(c.policy_key), row).scalar_one()
    elif name is None and names:
        connection.execute(table.update().where(c.policy_key == key), names)
    periods.write_policy(connection, key, reports, has_spec=name is not None)
    return key


def _states(policy: Compliance) -> dict[str, str]:
    lists = {
        "compliant": policy.compliant,
        "unknown": policy.unknown,
        "pending": policy.pending,
        "nonCompliant": policy.non_compliant,
    }
    if policy.deleted:
        return {}
    return {_cluster_name(name): state for state, names in lists.items() for name in names}


def _earliest_s(report: Report[Compliance]) -> int:
    policy = report.record
    return min([report.from_s, *_fell_silent(policy).values(), *_dated_earlier(policy).values()])


def _dated_earlier(policy: Compliance) -> dict[str, int]:
    return {_cluster_name(c.cluster): int(c.time.timestamp()) for c in policy.changes if c.time}


def _begin_earlier(spans: list[Span], time_s: int, published_s: int, state: str | None) -> None:
    """Never before the pair's last change, as for an old recording under a name used since."""
    if spans:
        last = spans[-1]
        time_s = max(time_s, last.from_s if last.until_s == schema.OPEN_S else last.until_s)
    if time_s < published_s:
        overwrite(spans, time_s, schema.OPEN_S, state)


def _fell_silent(policy: Compliance) -> dict[str, int]:
    """The clusters whose watchers it is the first to call silent, with when each was last heard."""
    names = (each.cluster for each in policy.changes if each.new == "unknown")
    return {
        _cluster_name(n): int(policy.silent[n].timestamp()) for n in names if n in policy.silent
    }


def _backdate_unknown(spans: list[Span], heard_s: int, noticed_s: int) -> None:
    """A state that was reported meanwhile stands."""
    if any(span.from_s < heard_s and span.until_s == noticed_s for span in spans):
        overwrite(spans, heard_s, noticed_s, "unknown")


def _apply(
    timelines: dict[int, list[Span]], states: dict[int, str], from_s: int, until_s: int
) -> None:
    for key in timelines.keys() | states.keys():
        spans, state = timelines[key], states.get(key)
        last = spans[-1] if spans else None
        # Most of a record repeats the one before.
        if not (last and last.value == state and last.from_s <= from_s and until_s <= last.until_s):
            overwrite(spans, from_s, until_s, state)


def _intervals(
    timelines: dict[int, list[Span]], stored: list[_Interval], since_s: int
) -> Iterator[_Interval]:
    """A violation lasts through `pending` and `unknown`, until the pair complies or ends."""
    begun = {each.cluster_key: each.violated_s for each in stored if each.from_s < since_s}
    for key, spans in timelines.items():
        violated_s = violated_until_s = None
        for from_s, until_s, state in spans:
            if from_s < since_s:
                violated_s = begun[key]
            elif violated_s is None or violated_until_s != from_s:
                violated_s = from_s if state == "nonCompliant" else None
            yield _Interval(key, from_s, until_s, state, violated_s)
            violated_until_s = None if state == "compliant" else until_s


def _read(connection: Connection, key: int, since_s: int) -> list[_Interval]:
    """With those that ended just then, which a record of the same second may continue."""
    c = schema.pair_states.c
    query = select(*(c[name] for name in _Interval._fields)).where(
        c.policy_key == key, c.until_s >= since_s
    )
    return sorted(map(_Interval._make, connection.execute(query).all()))


def _delete(connection: Connection, key: int, intervals: set[_Interval]) -> None:
    by_end, c = defaultdict(list), schema.pair_states.c
    for each in intervals:
        by_end[each.until_s].append(each.cluster_key)
    for until_s, cluster_keys in by_end.items():
        for chunk in chunks(cluster_keys):
            which = (c.policy_key == key, c.until_s == until_s, c.cluster_key.in_(chunk))
            connection.execute(schema.pair_states.delete().where(*which))
