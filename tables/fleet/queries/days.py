"""The days that a hub's history covers."""

from datetime import date
from typing import NamedTuple

from streams.times import DAY_S, moment
from tables.fleet.history import CALENDARS
from tables.fleet.queries.current import HubItem
from tables.table import Table


class Day(NamedTuple):
    key: str
    date: date
    stale: bool
    """The hub sent nothing all day, so its states are only carried on."""


def days_of(table: Table, hub: HubItem, most: int | None) -> list[Day]:
    """Newest first, which is how history is read."""
    calendar = CALENDARS.get(table, hub.hub)
    if calendar is None:
        return []
    known = {*calendar.heard} if hub.stale else {*calendar.heard, calendar.today}
    numbers = range(calendar.today, max(calendar.first, 0) - 1, -1)[:most]
    return [Day(str(day), moment(day * DAY_S).date(), day not in known) for day in numbers]
