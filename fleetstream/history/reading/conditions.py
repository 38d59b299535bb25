"""Filters as SQL, for both databases. What a user typed is always a bound value."""

from collections.abc import Iterator
from datetime import datetime
from typing import Any

from sqlalchemy import ColumnElement, Connection, FromClause, exists, func, or_, type_coerce
from sqlalchemy.dialects.postgresql import JSONB

from fleetstream.history.reading.questions import Filters, Period
from fleetstream.history.schema import OPEN_S
from streams.times import moment

Condition = ColumnElement[bool]
_SEARCHED = ("title", "message", "reason", "hub", "cluster", "policy")


def is_sqlite(connection: Connection) -> bool:
    return connection.dialect.name == "sqlite"


def until_of(until_s: int) -> datetime | None:
    return None if until_s == OPEN_S else moment(until_s)


def overlaps(rows: FromClause, period: Period) -> Condition:
    return (rows.c.from_s < period.until_s) & (rows.c.until_s > period.since_s)


def is_named(wanted: str, namespace: ColumnElement[str], name: ColumnElement[str]) -> Condition:
    """`wanted` is never split, since a name can hold a dot or a slash itself."""
    return or_(name == wanted, *(namespace + mark + name == wanted for mark in "/."))


def passing(connection: Connection, rows: FromClause, filters: Filters) -> Iterator[Condition]:
    for name, values in filters.among.items():
        yield (rows.c[name] if name in rows.c else rows.c.record[name].as_string()).in_(values)
    for name, member in filters.holding.items():
        yield _holds(connection, rows.c[name], None, member)
    for key, value in filters.labels:
        yield _holds(connection, rows.c.labels, key, value)
    if filters.policy is not None:
        yield is_named(filters.policy, rows.c.namespace, rows.c.policy)
    if filters.affecting is not None:
        affected = rows.c.record["impact"]["clusters"]
        is_affected = _holds(connection, affected, None, filters.affecting)
        yield (rows.c.cluster == filters.affecting) | is_affected
    texts = [rows.c[name] for name in _SEARCHED if name in rows.c]
    for word in set((filters.search or "").split()):
        yield or_(*(text.icontains(word, autoescape=True) for text in texts))


def _holds(
    connection: Connection, document: ColumnElement[Any], key: str | None, value: str
) -> Condition:
    """Whether an object has `value` under `key` or, without a key, an array has it."""
    if not is_sqlite(connection):
        return type_coerce(document, JSONB).contains([value] if key is None else {key: value})
    # Not by a path, in which a key's quotes and dots would be syntax.
    members = func.json_each(document).table_valued("key", "value")
    found = exists().select_from(members).where(members.c.value == value)
    return found if key is None else found.where(members.c.key == key)
