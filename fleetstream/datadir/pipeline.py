"""The embedded runner on a data directory. One commit holds its tables and their outputs."""

import logging
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from functools import partial
from pathlib import Path

from msgspec.structs import replace

from fleetstream import topology
from fleetstream.config import Config
from fleetstream.datadir import directory
from fleetstream.datadir.database import Database
from fleetstream.datadir.downtime import Downtime
from fleetstream.datadir.feed import StoredFeed, reader_name
from fleetstream.datadir.history import HistoryJob, own_database
from fleetstream.datadir.outputs import Outputs
from fleetstream.datadir.repeats import Repeats
from fleetstream.datadir.store import SqliteStore
from fleetstream.history.settings import HistorySettings
from fleetstream.runners.embedded import Pipeline
from fleetstream.sinks.feed import Job
from fleetstream.sinks.local import LocalSinks
from streams.envelope import Message, read_event, read_key
from streams.times import format_time
from streams.topics import HUB_EVENTS, INPUTS, OBJECTS
from tables.rules import Rules

log = logging.getLogger(__name__)

# For the steps that change no finding, policy, cluster or hub.
_COMMIT_INTERVAL_S = 1


class StoredPipeline(Pipeline):
    sinks: LocalSinks
    """The history is among them."""
    history: HistorySettings
    """Names the database that is written."""

    def __init__(self, database: Database, agents: Sequence[Rules], hub_silent_s: float) -> None:
        super().__init__(agents, partial(SqliteStore, database))
        self.outputs = Outputs(database)
        self.repeats = Repeats(database)
        self._database = database
        self._downtime = Downtime(database, self.machines[HUB_EVENTS], hub_silent_s)
        self._commit_at_s = 0.0

    def feed(self, message: Message, arrived_s: float) -> list[Message]:
        """For live records. What it returns of a compacted topic is committed already, so nobody
        sees a finding that a crash would take back."""
        with self._database.guarded():
            outputs = self._step(message, arrived_s, arrived_s)
            if any(m.topic.compacted for m in outputs) or time.monotonic() > self._commit_at_s:
                self.commit_live()
        return outputs

    def commit_live(self) -> None:
        if not self._database.has_failed:
            self._downtime.listening(time.time())
            self.outputs.commit()
            self._commit_at_s = time.monotonic() + _COMMIT_INTERVAL_S

    def begin_live(self) -> None:
        self.outputs.append(self._downtime.reach(time.time()))
        self.commit_live()

    def begin_replay(self) -> None:
        """With no record to replay, the time since `run` stopped is unknown all the same."""
        self.outputs.append(self._downtime.reach(0))
        self.outputs.commit()

    def replay(self, batch: Sequence[Message]) -> list[Message]:
        """Applies those that the directory does not have yet, and commits."""
        outputs = []
        with self._database.guarded():
            for message in (new for each in batch for new in self.repeats.news(each)):
                time_s = read_event(message).time_s if message.topic in INPUTS else None
                if time_s is not None and message.key and message.topic in (OBJECTS, HUB_EVENTS):
                    self._warn_if_older(message, time_s)
                outputs += self._step(message, time.time(), time_s or 0)
            self.outputs.commit()
        return outputs

    def _warn_if_older(self, message: Message, time_s: float) -> None:
        """Once for each source, whose clock then is this recording's."""
        source, clocks = read_key(message), self.machines[message.topic].clocks
        if source not in clocks or (clock := clocks[source]).borrowed:
            return
        if clock.recording != self.repeats.recording and int(time_s) < int(clock.time_s):
            log.warning(
                "The data directory has %s up to %s, so the history dates its older records then. "
                "Replay the oldest recording first, or into another directory",
                source,
                format_time(clock.time_s),
            )

    def _step(self, message: Message, arrived_s: float, time_s: float) -> list[Message]:
        self.outputs.append(self._downtime.reach(time_s))
        outputs = super().feed(message, arrived_s)
        # A cluster's verdicts reach the fleet agent within the step of its objects.
        if message.topic in (HUB_EVENTS, OBJECTS):
            self.outputs.append(self._downtime.after_hub_event())
        if message.topic == OBJECTS and message.key:
            findings = self.machines[OBJECTS].table
            self.outputs.append(self._downtime.after_objects(findings, read_key(message)))
        self.outputs.append(outputs)
        return outputs


@contextmanager
def stored_pipeline(
    path: Path, config: Config, jobs: Sequence[Job], *, is_live: bool
) -> Iterator[StoredPipeline]:
    """Raises `Unavailable` or `OSError` for a directory that cannot be used."""
    agents = topology.agents(config)
    # A production configuration, given for its thresholds, must not make a replay write there.
    given_url = config.history.find_url() if is_live else None
    with ExitStack() as stack:
        descriptor = stack.enter_context(directory.locked(path))
        database = stack.enter_context(closing(Database(path, descriptor)))
        directory.make_private(path)
        pipeline = StoredPipeline(database, agents, config.fleet.hub_silent_seconds)
        outputs = pipeline.outputs
        url = given_url or own_database(path)
        pipeline.history = replace(config.history, url=url)
        history = HistoryJob(
            url, config.history, database.id, outputs.next_offset, is_own=not given_url
        )
        jobs = [*jobs, stack.enter_context(closing(history)).job()]
        outputs.admit({reader_name(job): job.topics for job in jobs}, time.time())
        feed = partial(StoredFeed, database, outputs)
        pipeline.sinks = LocalSinks(jobs, is_live=is_live, feed=feed)
        if not is_live:
            pipeline.begin_replay()
            yield pipeline
            return
        pipeline.begin_live()
        try:
            yield pipeline
        finally:
            pipeline.commit_live()
