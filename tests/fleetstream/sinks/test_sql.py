"""`fleetstream sink sql` on real Kafka, with both databases."""

import uuid
from contextlib import closing

from msgspec.structs import replace

from fleetstream.history import schema
from fleetstream.history.database import Database, sqlite_url
from fleetstream.history.writer import TOPICS, Writer
from streams.kafka import clients
from streams.kafka.admin import ensure_topics
from streams.topics import COMPLIANCE, FINDINGS
from tests.support.commands import kafka_flags
from tests.support.history import contents, rows, write
from tests.support.informers import until
from tests.support.sinks import dead_letters, finding, send, wait_for_log, wait_until_committed
from tests.support.timeline import START_S
from tests.support.topics import configure, publish
from tests.support.web import example


def start(commands, kafka, url):
    return commands.start("sink", "sql", *kafka_flags(kafka), "--url", url)


def written(database):
    return sum(position.next_offset for position in Writer(database).positions())


def names(database):
    return [name for (name,) in rows(database, schema.findings, "name")]


async def test_sigkill_and_a_replayed_topic_neither_lose_nor_repeat(
    kafka, commands, history_url, history_database
):
    outputs = [message for message in example().outputs if message.topic in TOPICS]
    await publish(kafka, outputs[: len(outputs) // 2])
    sink = start(commands, kafka, history_url)
    sink.wait_until(lambda: written(history_database), "the first rows")
    await publish(kafka, outputs[len(outputs) // 2 :] + outputs)
    sink.kill()
    # Under another name, so that it need not wait for the dead one's session to end.
    sink = commands.start("sink", "sql", *kafka_flags(kafka), "--url", history_url, "--name", "b")
    sink.wait_until(lambda: written(history_database) == 2 * len(outputs), "every record")
    found = contents(history_database)
    assert all(found.values())

    with history_database.writing() as connection:
        for table in schema.metadata.sorted_tables:
            connection.execute(table.delete())
    write(history_database, outputs)
    assert found == contents(history_database)

    # It notices that its offsets have gone, as after a restore.
    await send(kafka, finding("later"))
    wait_for_log(sink, "The database was restored")
    sink.wait_until(lambda: "later" in names(history_database), "the new finding")


async def test_an_outage_waits_and_a_bad_record_is_a_dead_letter(kafka, commands, postgresql):
    url = postgresql.create_database(f"t{uuid.uuid4().hex[:8]}")
    await send(kafka, finding("before"))
    sink = start(commands, kafka, url)
    await wait_until_committed(kafka, "sql", 1)
    postgresql.stop()
    try:
        await publish(kafka, [replace(finding("junk").to_message(START_S), topic=COMPLIANCE)])
        await send(kafka, finding("during"))
        wait_for_log(sink, "its records wait")
    finally:
        postgresql.start()
    await wait_until_committed(kafka, "sql", 3)
    with closing(Database(url)) as database:
        assert names(database) == ["before", "during"]
    [letter] = await dead_letters(kafka, 1)
    assert letter["reason"].startswith("sink sql: Object missing required field")
    assert "local-only" not in sink.log.read_text()


async def test_a_topic_that_was_made_again_is_read_from_its_start(kafka, commands, tmp_path):
    kafka = replace(kafka, partitions=1)
    with closing(Database(url := sqlite_url(tmp_path / "history.db"))) as database:
        await send(kafka, finding("a"))
        sink = start(commands, kafka, url)
        await wait_until_committed(kafka, "sql", 1)
        assert "may compact" not in sink.log.read_text()
        sink.stop()

        async with clients.admin(kafka) as admin:
            await admin.delete_topics([kafka.name(FINDINGS)])

            async def is_gone():
                return not await admin.describe([kafka.name(FINDINGS)])

            await until(is_gone)
        await ensure_topics(kafka, [FINDINGS])
        await configure(kafka, COMPLIANCE, {"cleanup.policy": "compact"})
        await send(kafka, finding("b"), finding("c"))
        sink = start(commands, kafka, url)
        sink.wait_until(lambda: names(database) == ["a", "b", "c"], "the new topic's findings")
        wait_for_log(sink, f"may compact {kafka.name(COMPLIANCE)} first")


def test_without_a_url_it_says_how_to_give_one(commands):
    result = commands.run("sink", "sql")
    assert (result.returncode, "--url" in result.stderr) == (2, True)
