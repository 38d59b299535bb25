"""Statements that SQLite and PostgreSQL spell differently, and rows as both take them."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, TypeVar

import msgspec
from sqlalchemy import Connection, Table
from sqlalchemy.dialects import postgresql, sqlite

from fleetstream.history.schema import Name
from fleetstream.history.text import storable, stored_name

T = TypeVar("T")
Row = dict[str, Any]

# Well under the number of parameters that either database takes in a statement.
_CHUNK_ITEMS = 5000


def row_of(table: Table, **values: Any) -> Row:
    """With its text made storable, and its records made JSON."""
    return {
        column: stored_name(value)
        if table.c[column].type is Name and value is not None
        else storable(msgspec.to_builtins(value))
        for column, value in values.items()
    }


def chunks(items: Sequence[T]) -> Iterator[Sequence[T]]:
    return (items[start : start + _CHUNK_ITEMS] for start in range(0, len(items), _CHUNK_ITEMS))


def insert(connection: Connection, table: Table, rows: Sequence[Row]) -> None:
    """Each row has every column."""
    if connection.dialect.name == "sqlite":
        if rows:
            connection.execute(table.insert(), rows)
        return
    # Several times as fast as a statement for each row.
    statement = f"INSERT INTO {table} SELECT * FROM json_populate_recordset(NULL::{table}, %s)"
    for chunk in chunks(rows):
        connection.exec_driver_sql(statement, (msgspec.json.encode(chunk).decode(),))


def upsert(
    connection: Connection, table: Table, rows: Sequence[Mapping[str, Any]], rising: str = ""
) -> None:
    """Each row replaces the one that has its primary key, unless that is higher in `rising`."""
    if not rows:
        return
    adding = (sqlite if connection.dialect.name == "sqlite" else postgresql).insert(table)
    rest = {each.name: adding.excluded[each.name] for each in table.c if not each.primary_key}
    where = table.c[rising] <= rest[rising] if rising else None
    statement = adding.on_conflict_do_update(
        index_elements=table.primary_key, set_=rest, where=where
    )
    connection.execute(statement, rows)
