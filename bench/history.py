"""The history database on PostgreSQL: how fast the sink writes it, and a worker reads it."""

import time
from contextlib import closing

import orjson

from bench import compliance, serving
from bench.rig import Figures, Rig, expect, p99, peak_mib
from bench.workloads import past
from bench.workloads.hubs import Hub
from devenv.processes import Process
from devenv.workers import FLEETSTREAM
from fleetstream.history.database import Database
from fleetstream.history.schema import OPEN_S
from streams.times import DAY_S, format_time

_TRIES = 20


async def flips(rig: Rig, url: str, hub_count: int, figures: Figures) -> None:
    """From the hubs' messages until the last pair's new state is committed."""
    hubs = [Hub(f"{rig.kafka.prefix}-hub{number}") for number in range(hub_count)]
    pairs = sum(len(hub.clusters) * len(hub.policies) for hub in hubs)
    rig.worker().ready()
    flags = ["--kafka", str(rig.kafka.servers), "--prefix", rig.kafka.prefix, "--url", url]
    sink = rig.keep(Process([*FLEETSTREAM, "sink", "sql", *flags], rig.directory / "sink.log"))
    with closing(Database(url)) as database:
        database.migrate()

        def wait_for(rows: str) -> None:
            while _count(database, rows) < pairs:
                time.sleep(0.5)
            expect(rows, _count(database, rows), pairs)

        await rig.publish(compliance.messages(e for hub in hubs for e in hub.start(time.time())))
        wait_for(f"pair_states WHERE until_s = {OPEN_S}")

        now_s, started_s = time.time(), time.monotonic()
        await rig.publish(compliance.messages(hub.flip(now_s, compliant=False) for hub in hubs))
        wait_for(f"pair_states WHERE until_s = {OPEN_S} AND state = 'nonCompliant'")
        figures.add("sql sink: seconds to flip", time.monotonic() - started_s)

        now_s, started_s = time.time(), time.monotonic()
        await rig.publish(compliance.explained_flips(hubs, now_s))
        wait_for(f"pair_states WHERE until_s = {OPEN_S} AND state = 'compliant'")
        wait_for("policy_events")
        figures.add("sql sink: seconds with events", time.monotonic() - started_s)
    figures.add("sql sink: peak MiB", peak_mib(sink))


def questions(rig: Rig, url: str, figures: Figures) -> None:
    """Each try is of another cluster and another time."""
    end_s = int(time.time())
    with closing(Database(url)) as database:
        past.fill(database, end_s)
        expect("over 10 million intervals", _count(database, "pair_states") >= 10**7, True)
    worker = rig.worker(config={"history": {"url": url}}).ready()

    def ask_ms(route: str, items: int) -> float:
        started_s = time.perf_counter()
        answer = orjson.loads(serving.ask(worker, f"history/{route}"))
        expect(f"the items of {route}", len(answer["items"]), items)
        return (time.perf_counter() - started_s) * 1000

    moments = [
        f"compliance?cluster=cluster-{n * 73}&at={format_time(end_s - (n * 9 + 1) * DAY_S)}"
        for n in range(2 * _TRIES)
    ]
    pair_ms = [ask_ms(f"{each}&policy=policy-7", 1) for each in moments[::2]]
    figures.add("history: p99 ms for a pair", p99(pair_ms))
    cluster_ms = [ask_ms(each, past.POLICIES) for each in moments[1::2]]
    figures.add("history: p99 ms for a cluster", p99(cluster_ms))
    groups = {"standard": past.STANDARDS, "policy": past.POLICIES, "label:region": past.REGIONS}
    report_ms = [
        ask_ms(
            f"report?by={by}&since={format_time(at_s)}&until={format_time(at_s + 31 * DAY_S)}", n
        )
        for by, n in groups.items()
        for at_s in (end_s - days * DAY_S for days in (32, 200, 390))
    ]
    figures.add("history: ms for the slowest month's report", max(report_ms))


def _count(database: Database, rows: str) -> int:
    with database.reading() as connection:
        return int(connection.exec_driver_sql(f"SELECT count(*) FROM {rows}").scalar_one())
