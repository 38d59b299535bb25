import sys
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from alembic.autogenerate import compare_metadata
from alembic.runtime.migration import MigrationContext

from devenv.processes import free_port
from fleetstream.history import schema
from fleetstream.history.database import (
    VERSION_TABLE,
    Database,
    DatabaseUnavailable,
    WrongRevision,
    sqlite_url,
)
from fleetstream.history.reading.reader import Reader
from streams.errors import BadSetting


def read(url):
    reader = Reader(url)
    try:
        reader.read(lambda _: None, time.monotonic() + 10)
    finally:
        reader.database.close()


def test_the_migrations_make_the_tables_of_the_schema(history_database):
    history_database.migrate()
    with history_database.reading() as connection:
        assert history_database.is_current(connection)
        context = MigrationContext.configure(connection, opts={"version_table": VERSION_TABLE})
        assert compare_metadata(context, schema.metadata) == []
        view = connection.exec_driver_sql("SELECT * FROM compliance")
        assert list(view.keys()) == schema.compliance.c.keys()


def test_a_reader_is_told_what_sets_up_an_empty_database(history_url):
    with pytest.raises(WrongRevision, match="fleetstream sink sql"):
        read(history_url)


def test_a_newer_revision_is_refused(history_url, history_database):
    with history_database.writing() as connection:
        connection.exec_driver_sql(f"UPDATE {VERSION_TABLE} SET version_num = '99'")
    for use in (history_database.migrate, lambda: read(history_url)):
        with pytest.raises(WrongRevision, match="revision 99, from a newer release"):
            use()


def test_writers_take_turns(history_database):
    def add_one(_):
        with history_database.writing() as connection:
            count = len(connection.execute(schema.clusters.select()).all())
            connection.execute(schema.clusters.insert().values(hub="h", name=str(count)))

    with ThreadPoolExecutor(4) as threads:
        list(threads.map(add_one, range(20)))
    with history_database.reading() as connection:
        assert len(connection.execute(schema.clusters.select()).all()) == 20


@pytest.mark.parametrize(
    "url",
    [
        "mysql://u:hunter2@127.0.0.1/d",
        "hunter2",
        "postgresql://u:x@hunter2@127.0.0.1/d",
        "postgresql://u:hunter2/d",
        "sqlite://",
        "sqlite://hunter2.db",
    ],
)
def test_a_bad_url_is_refused_without_being_shown(url):
    with pytest.raises(BadSetting) as refused:
        Database(url)
    assert "hunter2" not in str(refused.value)


@pytest.mark.parametrize("form", ["u:hunter2@127.0.0.1:{}/d", "u@127.0.0.1:{}/d?password=hunter2"])
def test_a_failure_names_the_database_but_not_its_password(postgresql, form):
    for port, cause in ((postgresql.port, "authentication failed"), (free_port(), "refused")):
        with pytest.raises(DatabaseUnavailable, match=f"127.0.0.1:{port}/d: .*{cause}") as failed:
            read(f"postgres://{form.format(port)}")
        assert "hunter2" not in str(failed.value)


def test_a_missing_driver_names_its_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "psycopg", None)
    with pytest.raises(BadSetting, match=r"fleetstream\[postgres\]"):
        Database("postgresql://127.0.0.1/d")


def test_any_file_name_makes_a_url(tmp_path):
    file = tmp_path / "a b?c%20@#.db"
    database = Database(sqlite_url(file))
    database.migrate()
    database.close()
    assert list(tmp_path.iterdir()) == [file]
