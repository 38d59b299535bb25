"""The benchmarks, each of which is run several times on fresh topics."""

from collections.abc import AsyncIterator, Callable, Coroutine
from contextlib import AsyncExitStack, ExitStack, asynccontextmanager
from functools import cache
from pathlib import Path

from bench import compliance, findings, history, latency, many_findings, producers, serving, usage
from bench.policy_reports import policy_reports
from bench.rig import Figures, Rig, expect, peak_mib
from bench.side_by_side import Host, compare
from bench.workloads.population import population
from devenv.kafka import Kafka
from devenv.releases import RELEASE, worker_options

NODES = 5000
HUBS = 10
_AS_IN_THE_CHART = {"publish": "totals"}
_ONE_NODE = "usage?hostname=node-0001"


@cache
def _polls(nodes: int) -> usage.Polls:
    return usage.Polls(population(nodes, seed=1))


class Suites:
    def __init__(self, broker: Kafka, directory: Path, figures: Figures) -> None:
        self._broker, self._directory, self._figures = broker, directory, figures

    @property
    def by_name(self) -> dict[str, Callable[[], Coroutine[None, None, None]]]:
        return {
            "full": self._full,
            "tenth": self._tenth,
            "side-by-side": self._side_by_side,
            "bare": self._bare,
            "real-time": self._real_time,
            "workers": self._workers,
            "producers": self._producers,
            "latency": self._latency,
            "history": self._history,
            "many-findings": self._many_findings,
            "sql-sink": self._sql_sink,
            "sql-questions": self._sql_questions,
            "policy-reports": self._policy_reports,
            "release": self._release,
        }

    async def _full(self) -> None:
        """One worker takes on usage, compliance and findings in turn, and keeps all their state."""
        figures, load = self._figures, _polls(NODES)
        async with self._rig() as rig:
            worker = rig.worker().ready()
            await usage.throughput(rig, worker, load, figures, "usage")
            await findings.updates(rig, worker, load.pods, figures, "findings")
            await compliance.flips(rig, worker, HUBS, figures, "compliance")
            serving.api_latency(worker, figures, "API")
            figures.add("everything: peak MiB", peak_mib(worker))
            routes = ["compliance?by=standard", "findings", "usage/top", _ONE_NODE]
            serving.recovery(rig, worker, figures, "recovery", routes)

    async def _tenth(self) -> None:
        figures, load = self._figures, _polls(NODES // 10)
        async with self._rig() as rig:
            worker = rig.worker().ready()
            await usage.throughput(rig, worker, load, figures, "usage, a tenth")
            await findings.updates(rig, worker, load.pods, figures, "findings, a tenth")
            await compliance.flips(rig, worker, HUBS // 10, figures, "compliance, a tenth")
            figures.add("everything, a tenth: peak MiB", peak_mib(worker))

    async def _side_by_side(self) -> None:
        async with AsyncExitStack() as stack:
            hosts = []
            for publish in ("polls", "totals"):
                rig = await stack.enter_async_context(self._rig())
                hosts.append(Host(publish, rig, rig.worker({"publish": publish}).ready()))
            if released := worker_options(self._directory / RELEASE):
                rig = await stack.enter_async_context(self._rig())
                hosts.append(Host(RELEASE, rig, rig.worker(None, **released).ready()))
            rig = await stack.enter_async_context(self._rig())
            hosts.append(Host("quix", rig, await usage.other_host(rig, "quix")))
            await compare(hosts, _polls(NODES // 10), self._figures)

    async def _bare(self) -> None:
        async with self._rig() as rig:
            host = await usage.other_host(rig, "bare")
            await usage.throughput(rig, host, _polls(NODES), self._figures, "usage on bare")

    async def _real_time(self) -> None:
        async with self._rig() as rig:
            worker = rig.worker(_AS_IN_THE_CHART).ready()
            await usage.real_time(rig, worker, _polls(NODES).pods, self._figures)

    async def _workers(self) -> None:
        for count in (1, 2, 4):
            async with self._rig() as rig:
                await usage.shares(rig, count, _polls(NODES // 10), self._figures)

    async def _producers(self) -> None:
        async with self._rig() as rig:
            await producers.informer(rig, population(NODES, seed=1), self._figures)
            await producers.poller(rig, self._figures)

    async def _latency(self) -> None:
        async with self._rig() as rig:
            await latency.write_to_finding(rig, self._figures)

    async def _history(self) -> None:
        figures = self._figures
        async with self._rig() as rig:
            worker = rig.worker(_AS_IN_THE_CHART).ready()
            await usage.hour_of_history(rig, _polls(NODES))
            expect("a node's closed windows", len(serving.items(worker, _ONE_NODE)), 59)
            serving.api_latency(worker, figures, "an hour of history")
            figures.add("an hour of history: peak MiB", peak_mib(worker))
            routes = ["usage/top", "usage/workloads", _ONE_NODE]
            serving.recovery(rig, worker, figures, "its recovery", routes)

    async def _many_findings(self) -> None:
        async with self._rig() as rig:
            await many_findings.api_latency(rig, self._figures)

    async def _sql_sink(self) -> None:
        async with self._rig() as rig:
            await history.flips(rig, rig.postgresql(), HUBS, self._figures)

    async def _sql_questions(self) -> None:
        async with self._rig() as rig:
            history.questions(rig, rig.postgresql(), self._figures)

    async def _policy_reports(self) -> None:
        async with self._rig() as rig:
            await policy_reports(rig, self._figures)

    async def _release(self) -> None:
        """The same updates through the last release's worker and through this one, in turn."""
        pods = population(NODES // 10, seed=1)
        released = worker_options(self._directory / RELEASE)
        if released is None:
            return
        for name, options in ((f"findings at {RELEASE}", released), ("findings beside it", {})):
            async with self._rig() as rig:
                await findings.updates(
                    rig, rig.worker(**options).ready(), pods, self._figures, name
                )

    @asynccontextmanager
    async def _rig(self) -> AsyncIterator[Rig]:
        with ExitStack() as stack:
            rig = Rig(self._broker, self._directory, stack)
            yield rig
            await rig.finish()
