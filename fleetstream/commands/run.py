import asyncio
import logging
import re
from contextlib import ExitStack
from pathlib import Path

import click
from msgspec.structs import replace

from fleetstream import plugins, topology
from fleetstream.cli.destination import record_flag
from fleetstream.cli.flags import cluster_flag, command, web_flags
from fleetstream.cli.printing import printable
from fleetstream.commands._data_dir import data_dir_flag, unless_a_workers
from fleetstream.commands._kubernetes import kubernetes_flags
from fleetstream.commands._sinks import sink_flag, warn_of_unpublished
from fleetstream.config import Config
from fleetstream.runners.embedded import Pipeline
from fleetstream.runners.embedded_web import serving
from fleetstream.runners.live import LiveFeed
from fleetstream.sinks import local
from producers.hub.agent import run_hub_agent
from producers.hub.watches import is_hub
from producers.informers.watcher import watch_cluster
from producers.kube.client import Api, connect
from producers.kubelet.all_nodes import poll_all_nodes
from producers.recordings.recorder import recorder
from streams.dead_letters import DeadLetter
from streams.envelope import Message
from streams.findings import Finding
from streams.outbox import Outbox, Tee
from streams.records import decode
from streams.topics import DEAD_LETTERS, FINDINGS
from tables import finding_store

log = logging.getLogger(__name__)


@command
@cluster_flag
@kubernetes_flags
@web_flags
@record_flag
@sink_flag
@data_dir_flag
async def run(
    config: Config, record: str | None, sinks: tuple[str, ...] = (), data_dir: Path | None = None
) -> None:
    """Watch your kubeconfig's cluster and serve its console. No Kafka is needed.

    Prints findings as they fire and resolve. Usage is polled through the API server, and on an
    Open Cluster Management hub its policies and clusters are followed too. It only reads. What
    it may not read, it says, and goes on without. With --data-dir it keeps history, and goes on
    after a restart from where it was.

    \b
        fleetstream run --context staging --data-dir staging-data
    """
    warn_of_unpublished(config, sinks)
    jobs = local.jobs_of(config.sinks, sinks)
    announcer = _Announcer()

    def publish(message: Message) -> None:
        announcer.announce(message)
        delivery.offer(message)

    with ExitStack() as stack:
        pipeline: Pipeline
        if data_dir := unless_a_workers(data_dir):
            # SQLAlchemy loads slowly.
            from fleetstream.datadir.pipeline import stored_pipeline

            pipeline = stack.enter_context(stored_pipeline(data_dir, config, jobs, is_live=True))
            delivery, history = pipeline.sinks, pipeline.history
            announcer.go_on_from(pipeline, data_dir)
        else:
            pipeline = Pipeline(topology.agents(config))
            delivery, history = local.LocalSinks(jobs, is_live=True), config.history
            if history.find_url():
                log.warning("Without --data-dir, the history database is read but not written")
        feed = LiveFeed(pipeline, publish, config.worker.hubs_by_topic)
        outbox = Tee(stack.enter_context(recorder(record)), feed) if record else feed
        async with connect(config.kubernetes) as api:
            await api.get("/api")  # Fails at once, where the producers would retry for ever.
            async with (
                serving(pipeline, config.web, plugins.routes(config), history),
                delivery.running(),
                asyncio.TaskGroup() as tasks,
            ):
                log.info("The console is at %s; Ctrl-C stops it", config.web.url)
                tasks.create_task(feed.tick_forever(config.worker.tick_seconds))
                tasks.create_task(watch_cluster(api, outbox, config.cluster, config.selection))
                tasks.create_task(
                    poll_all_nodes(api, outbox, config.cluster, config.kubelet, is_optional=True)
                )
                tasks.create_task(_report_if_hub(api, outbox, config))


async def _report_if_hub(api: Api, outbox: Outbox, config: Config) -> None:
    if not await is_hub(api):
        log.info("This is not an Open Cluster Management hub, so it has no policies or clusters")
        return
    name = config.hub.name or re.sub(r"[^A-Za-z0-9._-]", "-", config.cluster)
    await run_hub_agent(api, outbox, replace(config.hub, name=name))


class _Announcer:
    """A line when a finding fires or resolves, and none when it is only updated."""

    def __init__(self) -> None:
        self._firing: set[str] = set()

    def go_on_from(self, pipeline: Pipeline, data_dir: Path) -> None:
        for table in pipeline.tables():
            stored = (finding for _, finding in finding_store.FINDINGS.scan(table))
            self._firing |= {finding.fingerprint for finding in stored if not finding.is_gone}
        log.info("Keeping state in %s, where %d findings are firing", data_dir, len(self._firing))

    def announce(self, message: Message) -> None:
        if message.value is None:
            return
        if message.topic == DEAD_LETTERS:
            log.warning("Refused a record: %s", decode(message.value, DeadLetter).reason)
        elif message.topic == FINDINGS:
            self._finding(decode(message.value, Finding))

    def _finding(self, finding: Finding) -> None:
        if finding.is_gone:
            self._firing.discard(finding.fingerprint)
            line = f"{'resolved':<9}{finding.title}"
        elif finding.fingerprint not in self._firing:
            self._firing.add(finding.fingerprint)
            title = "" if finding.message.startswith(finding.title) else f"{finding.title}: "
            line = f"{finding.severity:<9}{title}{finding.message}"
        else:
            return
        click.echo(printable(line))
