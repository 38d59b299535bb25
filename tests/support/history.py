"""Writes a story's outputs to a history database, and reads them back in the story's seconds."""

from sqlalchemy import select

from fleetstream.history import schema
from fleetstream.history.writer import Writer
from tests.support.fleet import FleetTimeline
from tests.support.timeline import START_S
from tests.support.web import Story

_OWN = ("positions", "records", "retention")


class Audited(FleetTimeline):
    """A hub's story in a pipeline of all the agents."""

    def __init__(self):
        super().__init__()
        self.pipeline = Story().pipeline


def write(database, messages):
    assert Writer(database).write(messages) == {}


def rows(database, table, *columns):
    """Sorted. Times are seconds of the story, and None while a row lasts."""

    def shown(name, value):
        if not name.endswith("_s") or value is None:
            return value
        return None if value == schema.OPEN_S else value - START_S

    with database.reading() as connection:
        found = connection.execute(select(*table.c[columns]).order_by(*table.c[columns]))
        return [tuple(map(shown, columns, row)) for row in found]


def intervals(database, *more):
    return rows(database, schema.compliance, "cluster", "from_s", "until_s", "state", *more)


def contents(database):
    """All that can be asked, without the numbers that depend on the order of writing."""
    tables = [t for t in schema.metadata.sorted_tables if t.name not in _OWN]
    tables = [t for t in tables if not any(name.endswith("_key") for name in t.c.keys())]  # noqa: SIM118
    found = {}
    with database.reading() as connection:
        for table in (*tables, schema.compliance):
            query = select(*(c for c in table.c if not c.name.endswith("_key")))
            found[table.name] = sorted(map(tuple, connection.execute(query)), key=_plain_values)
    return found


def _plain_values(row):
    return [str(value) for value in row if not isinstance(value, dict | list)]
