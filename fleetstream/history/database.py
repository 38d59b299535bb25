"""Opens the history database. Every call blocks, so an event loop makes them in a thread."""

import sqlite3
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any

import msgspec
from alembic import command
from alembic.config import Config
from alembic.script import ScriptDirectory
from sqlalchemy import URL, Connection, Engine, create_engine, event, exc, inspect, make_url

from streams.errors import BadSetting, Unavailable

# Alembic's usual name may be taken by another application in the same database.
VERSION_TABLE = "fleetstream_version"
_MIGRATIONS = Path(__file__).with_name("migrations")
_FORMS = "postgresql://USER:PASSWORD@HOST:PORT/NAME or sqlite:///FILE"
_DRIVERS = {
    "postgres": "postgresql+psycopg",
    "postgresql": "postgresql+psycopg",
    "sqlite": "sqlite",
}
# Without these, a server that vanishes holds a call for a quarter of an hour.
_POSTGRESQL_DEFAULTS = {
    "application_name": "fleetstream",
    "client_encoding": "utf8",
    "connect_timeout": "10",
    "keepalives_idle": "20",
    "keepalives_interval": "5",
    "tcp_user_timeout": "40000",
}
_PROGRAM_LIMIT_EXCEEDED = "54"
_SQLITE_BUSY_TIMEOUT_S = 30
_WRITERS_LOCK = int.from_bytes(b"fleetstr")
# A writer that froze loses the lock after this long.
_IDLE_WRITER_TIMEOUT_S = 60
# Alembic keeps the migration under way in a global.
_migrating = threading.Lock()


class DatabaseUnavailable(Unavailable):
    """It is down, full, locked or refuses us. Nothing of the transaction was kept."""


class WrongRevision(Unavailable):
    """Its tables are not those of this release."""


class Database:
    """Connects when it is first used, and again after a failure. Raises `BadSetting`."""

    def __init__(self, url: str) -> None:
        address = _parse(url)
        self.is_sqlite = address.drivername == "sqlite"
        self.name = _name(address)
        """For messages: it has no password."""
        self.engine = _sqlite(address) if self.is_sqlite else _postgresql(address)

    @contextmanager
    def reading(self) -> Iterator[Connection]:
        """One snapshot, which holds up no writer. Raises `DatabaseUnavailable`."""
        with self._translating(), self.engine.connect() as connection:
            if self.is_sqlite:
                connection.exec_driver_sql("BEGIN")
            else:
                connection.execution_options(
                    isolation_level="REPEATABLE READ", postgresql_readonly=True
                )
            yield connection

    @contextmanager
    def writing(self) -> Iterator[Connection]:
        """One transaction, and one writer at a time. Raises `DatabaseUnavailable`."""
        with self._translating(), self.engine.begin() as connection:
            if self.is_sqlite:
                connection.exec_driver_sql("BEGIN IMMEDIATE")
            else:
                connection.exec_driver_sql(
                    "SELECT set_config('idle_in_transaction_session_timeout', "
                    f"'{_IDLE_WRITER_TIMEOUT_S}s', true), pg_advisory_xact_lock({_WRITERS_LOCK})"
                )
            yield connection

    def migrate(self) -> None:
        """Creates or upgrades the tables, wholly or not at all. For whoever writes."""
        with _migrating, self.writing() as connection:
            if not self.is_current(connection):
                config = Config(attributes={"connection": connection})
                config.set_main_option("script_location", str(_MIGRATIONS).replace("%", "%%"))
                command.upgrade(config, "head")

    def is_current(self, connection: Connection) -> bool:
        """Raises `WrongRevision` if a later release has migrated it."""
        found, known = None, _revisions()
        if inspect(connection).has_table(VERSION_TABLE):
            found = connection.exec_driver_sql(f"SELECT version_num FROM {VERSION_TABLE}").scalar()
        if found is not None and found not in known:
            raise WrongRevision(
                f"the history database {self.name} has revision {found}, from a newer release; "
                f"this one knows up to {known[0]}. Upgrade Fleetstream"
            )
        return found == known[0]

    def close(self) -> None:
        self.engine.dispose()

    @contextmanager
    def _translating(self) -> Iterator[None]:
        try:
            yield
        except exc.SQLAlchemyError as error:
            if not is_outage(error):
                raise
            cause = str(getattr(error, "orig", error)).strip().partition("\n")[0]
            text = f"cannot use the history database {self.name}: {' '.join(cause.split())}"
            raise DatabaseUnavailable(text) from None


def is_outage(error: Exception) -> bool:
    """Whether the database is at fault, and not a statement's values, which no wait would mend."""
    if isinstance(error, exc.DataError | exc.IntegrityError):
        return False
    sqlstate = getattr(getattr(error, "orig", None), "sqlstate", None) or ""
    is_over_limit = sqlstate.startswith(_PROGRAM_LIMIT_EXCEEDED)
    return isinstance(error, exc.DBAPIError | exc.TimeoutError) and not is_over_limit


@cache
def _revisions() -> list[str]:
    """The newest first."""
    return [each.revision for each in ScriptDirectory(_MIGRATIONS).walk_revisions()]


def sqlite_url(file: Path) -> str:
    return URL.create("sqlite", database=str(file)).render_as_string()


def _parse(url: str) -> URL:
    """The messages leave the URL out, since it may hold a password."""
    try:
        address = make_url(url)
        address = address.set(drivername=_DRIVERS[address.get_backend_name()])
    except (exc.ArgumentError, KeyError, ValueError):
        raise BadSetting(f"the history database's URL must look like {_FORMS}") from None
    if address.drivername == "sqlite":
        if address.host or address.username or address.database in (None, "", ":memory:"):
            raise BadSetting("a SQLite URL names a file: sqlite:///FILE or sqlite:////FULL/PATH")
    elif "@" in f"{address.host}{address.database}":
        # The rest of the password would be shown as the host.
        raise BadSetting("write `@` as %40 in the password of the history database's URL")
    return address


def _name(address: URL) -> str:
    shown = URL.create(
        address.get_backend_name(), None, None, address.host, address.port, address.database
    )
    return f"sqlite:///{address.database}" if address.drivername == "sqlite" else str(shown)


def _engine(address: URL, **options: Any) -> Engine:
    return create_engine(
        address,
        hide_parameters=True,
        json_serializer=lambda value: msgspec.json.encode(value).decode(),
        json_deserializer=msgspec.json.decode,
        **options,
    )


def _postgresql(address: URL) -> Engine:
    try:
        return _engine(
            address.set(query=_POSTGRESQL_DEFAULTS | dict(address.query)), pool_pre_ping=True
        )
    except ImportError:
        raise BadSetting("PostgreSQL needs a driver: pip install 'fleetstream[postgres]'") from None


def _sqlite(address: URL) -> Engine:
    # Python's own BEGIN would leave reads and DDL outside the transaction.
    options = {"isolation_level": None, "timeout": _SQLITE_BUSY_TIMEOUT_S}
    engine = _engine(address, connect_args=options)

    @event.listens_for(engine, "connect")
    def prepare(connection: sqlite3.Connection, _: object) -> None:
        connection.execute("PRAGMA journal_mode = WAL")
        connection.execute("PRAGMA synchronous = FULL")

    return engine
