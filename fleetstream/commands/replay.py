import asyncio
import logging
import sys
import time
from collections.abc import Awaitable, Callable, Iterator
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import click

from fleetstream import plugins, topology
from fleetstream.cli.flags import cluster_flag, command, is_given, kafka_flags, option, web_flags
from fleetstream.cli.printing import print_event
from fleetstream.cli.process import run_until_signal
from fleetstream.commands._data_dir import data_dir_flag, is_on_command_line, unless_a_workers
from fleetstream.commands._sinks import sink_flag, warn_of_unpublished
from fleetstream.config import Config
from fleetstream.history.settings import HistorySettings
from fleetstream.replay.reading_ahead import read_ahead
from fleetstream.replay.recordings import play
from fleetstream.replay.refusals import Refusals
from fleetstream.runners.embedded import Pipeline
from streams.envelope import Message
from streams.errors import BadSetting
from streams.kafka.outbox import kafka_outbox
from streams.topics import FOR_HISTORY

if TYPE_CHECKING:
    from fleetstream.sinks.local import LocalSinks

log = logging.getLogger(__name__)


@command
@click.argument("files", nargs=-1, type=click.Path(exists=True, dir_okay=False, allow_dash=True))
@option("--example", is_flag=True, help="Replay the bundled example.")
@option("--serve", is_flag=True, help="Serve the console and the API afterwards.")
@cluster_flag
@kafka_flags
@web_flags
@sink_flag
@data_dir_flag
def replay(
    config: Config,
    files: tuple[str, ...],
    example: bool,
    serve: bool,
    sinks: tuple[str, ...] = (),
    data_dir: Path | None = None,
) -> int:
    """Run recordings through the pipeline and print its outputs.

    A file holds kubelet polls or summaries, watch events, Kubernetes objects or hub events, as
    JSON Lines, JSON or YAML, which may be gzipped; - is standard input.
    Each output is a CloudEvent on a line. No broker is needed: with --kafka the records are
    published for workers instead. Exits with 1 if any record was refused.
    With --data-dir it adds what that directory does not have yet, and --serve needs no file.

    \b
        kubectl get pods,deployments,nodes -A -o json | fleetstream replay - --serve
    """
    if not is_given("kafka.servers"):
        data_dir = unless_a_workers(data_dir)
    if not files and not example and not (data_dir and serve):
        raise BadSetting("nothing to replay: name a FILE, or give --example")

    def read(recording: str | None = None) -> Iterator[list[Message]]:
        if not files and not example:
            return iter(())
        hubs = config.worker.hubs_by_topic
        return read_ahead(
            play(files, config.cluster, example=example, hubs_by_topic=hubs, recording=recording)
        )

    refusals = Refusals()
    # A production configuration, given for its thresholds, must not make this publish.
    if is_given("kafka.servers"):
        _refuse_embedded_flags(serve, sinks, data_dir)
        asyncio.run(_publish(config, read(), refusals))
        return refusals.exit_status()

    warn_of_unpublished(config, sinks)
    if data_dir:
        return _replay_to_directory(config, sinks, data_dir, read, serve)
    pipeline = Pipeline(topology.agents(config))
    serving = partial(_serve, config, pipeline, config.history) if serve else None
    if sinks:
        # A plain replay need not wait for the sinks' libraries to load.
        from fleetstream.sinks import local

        delivery = local.LocalSinks(local.jobs_of(config.sinks, sinks), is_live=False)
        return _deliver(read(), partial(_feed, pipeline), delivery, serving)
    for batch in read():
        _print(_feed(pipeline, batch), refusals)
    status = refusals.exit_status()
    if serving:
        run_until_signal(serving())
    return status


def _refuse_embedded_flags(serve: bool, sinks: tuple[str, ...], data_dir: Path | None) -> None:
    if serve:
        raise BadSetting("--serve is for a replay without Kafka; the workers serve this one")
    if sinks:
        raise BadSetting("--sink is for a replay without Kafka; `fleetstream sink` reads Kafka")
    # Its variable may be there for a worker.
    if data_dir and is_on_command_line("data_dir"):
        raise BadSetting("--data-dir is for a replay without Kafka; the workers keep this one")


def _feed(pipeline: Pipeline, batch: list[Message]) -> list[Message]:
    return [output for message in batch for output in pipeline.feed(message, time.time())]


def _print(outputs: list[Message], refusals: Refusals) -> None:
    for output in outputs:
        refusals.note(output)
        if output.topic not in FOR_HISTORY:
            print_event(output)
    sys.stdout.flush()


def _replay_to_directory(
    config: Config,
    sinks: tuple[str, ...],
    data_dir: Path,
    read: Callable[[str], Iterator[list[Message]]],
    serve: bool,
) -> int:
    from fleetstream.datadir.pipeline import stored_pipeline
    from fleetstream.sinks import local

    if config.history.url or config.history.url_file:
        log.warning("A replay writes its history to %s, and not to `history.url`", data_dir)
    jobs = local.jobs_of(config.sinks, sinks)
    with stored_pipeline(data_dir, config, jobs, is_live=False) as pipeline:
        serving = partial(_serve, config, pipeline, pipeline.history) if serve else None
        return _deliver(read(pipeline.repeats.recording), pipeline.replay, pipeline.sinks, serving)


def _deliver(
    batches: Iterator[list[Message]],
    apply: Callable[[list[Message]], list[Message]],
    sinks: "LocalSinks",
    serving: Callable[[], Awaitable[None]] | None,
) -> int:
    refusals = Refusals()
    status = 1  # If it is stopped before all is delivered.

    async def deliver() -> None:
        nonlocal status
        async with sinks.running():
            while (batch := await asyncio.to_thread(next, batches, None)) is not None:
                _print(outputs := apply(batch), refusals)
                for output in outputs:
                    sinks.offer(output)
                await sinks.wait_for_room()
            is_accepted = await sinks.finish()
            status = refusals.exit_status() or int(not is_accepted)
            if serving:
                await serving()

    run_until_signal(deliver())
    return status


async def _publish(config: Config, batches: Iterator[list[Message]], refusals: Refusals) -> None:
    async with kafka_outbox(config.kafka) as outbox:
        while (batch := await asyncio.to_thread(next, batches, None)) is not None:
            for message in batch:
                refusals.note(message)
                await outbox.send(message)
    log.info("Published to %s.* on %s", config.kafka.prefix, config.kafka.servers)


async def _serve(config: Config, pipeline: Pipeline, history: HistorySettings) -> None:
    # Faust takes longer to import than most recordings take to replay.
    from fleetstream.runners.embedded_web import serving

    async with serving(pipeline, config.web, plugins.routes(config), history):
        log.info("The console is at %s; Ctrl-C stops it", config.web.url)
        await asyncio.Event().wait()
