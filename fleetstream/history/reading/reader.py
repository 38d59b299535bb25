"""Reads the database within a time limit. Every call blocks."""

import sqlite3
import time
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar, cast

from sqlalchemy import Connection

from fleetstream.history.database import Database, WrongRevision

T = TypeVar("T")

# SQLite looks at the time after so many of its instructions: every few milliseconds.
_INSTRUCTIONS_BETWEEN_CHECKS = 200_000


class Reader:
    """Raises `BadSetting` for a URL that it cannot use, but connects only when it is asked."""

    def __init__(self, url: str) -> None:
        self.database = Database(url)

    def read(self, work: Callable[[Connection], T], deadline_s: float) -> T:
        """From one snapshot. Raises `Unavailable`, also past `deadline_s` of `time.monotonic`."""
        database = self.database
        # Connecting would create the file.
        if not database.is_sqlite or Path(database.engine.url.database or "").exists():
            with database.reading() as connection:
                self._limit(connection, deadline_s)
                if database.is_current(connection):
                    return work(connection)
        raise WrongRevision(
            f"the history database {database.name} is empty or of an older release: "
            "`fleetstream sink sql` sets it up"
        )

    def _limit(self, connection: Connection, deadline_s: float) -> None:
        """So that the database stops working on what nobody waits for any more."""
        if self.database.is_sqlite:
            driver = cast(sqlite3.Connection, connection.connection.driver_connection)
            driver.set_progress_handler(
                lambda: time.monotonic() > deadline_s, _INSTRUCTIONS_BETWEEN_CHECKS
            )
            return
        left_ms = max(1, round((deadline_s - time.monotonic()) * 1000))
        # Compiling these queries takes longer than it saves, and a plan that was made for one
        # period or cluster can be far wrong for the next.
        connection.exec_driver_sql(
            f"SELECT set_config('statement_timeout', '{left_ms}', true), "
            "set_config('jit', 'off', true), "
            "set_config('plan_cache_mode', 'force_custom_plan', true)"
        )
