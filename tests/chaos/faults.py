"""Two or three workers, and what can befall them."""

import asyncio
import shutil
import signal
import time

from devenv.processes import wait_for
from streams.kafka.admin import topic_config
from streams.kubelet import Poll
from streams.times import moment
from streams.topics import METRICS, changelog
from tests.chaos.workload import LIVE
from tests.support.topics import configure, publish

SESSION_S = 3
CONFIG = {"worker": {"sessionSeconds": SESSION_S}}
# Less than a worker allows itself before it gives a stop up.
DRAIN_LIMIT_S = 24
REJECTED = "MessageSizeTooLarge"


class Fleet:
    """Each fault blocks while it lasts. `heal` then does what Kubernetes would."""

    def __init__(self, broker, kafka, commands, rng, worker_options):
        self.stop_times_s = []
        self._directory = commands.directory
        self._broker, self._kafka, self._rng = broker, kafka, rng
        self._new_worker = lambda: commands.worker(kafka, CONFIG, **worker_options)
        self.workers = [self._new_worker(), self._new_worker()]

    def heal(self):
        def all_ready():
            for worker in self.workers:
                if not worker.is_running:
                    worker.start()
            return all(worker.is_ready for worker in self.workers)

        wait_for(all_ready, f"the workers to heal (see {self._directory})", 180)

    def sigkill(self):
        self._any().kill()

    def sigterm(self):
        self.stop(self._any())

    def scale(self):
        if len(self.workers) == 2:
            self.workers.append(self._new_worker())
        else:
            self.stop(self.workers.pop(self._rng.randrange(3)))

    def wipe(self):
        worker = self._any()
        worker.kill()
        shutil.rmtree(worker.data_dir)

    def restart_broker(self):
        self._broker.process.stop(self._rng.choice((signal.SIGTERM, signal.SIGKILL)))
        self._broker.start()

    def reject_writes(self):
        """Until a worker has had one rejected."""
        topic = self._rng.choice((METRICS, changelog("node-usage"), changelog("fleet")))
        usual, before = topic_config(topic), self.logs().count(REJECTED)
        asyncio.run(configure(self._kafka, topic, usual | {"max.message.bytes": 100}))
        poll = Poll(cluster=LIVE, node="n", time=moment(time.time()), error="refused")
        asyncio.run(publish(self._kafka, [poll.to_message(time.time())]))
        wait_for(lambda: self.logs().count(REJECTED) > before, "a write to be rejected")
        asyncio.run(configure(self._kafka, topic, usual))

    def freeze(self):
        """Until the others have taken its partitions and moved on."""
        frozen = self._any()
        frozen.child.send_signal(signal.SIGSTOP)
        try:
            time.sleep(SESSION_S + 5)
        finally:
            frozen.child.send_signal(signal.SIGCONT)
        time.sleep(1)

    def stop(self, worker):
        started_s = time.monotonic()
        status = worker.stop(timeout_s=DRAIN_LIMIT_S)
        self.stop_times_s.append(time.monotonic() - started_s)
        took = f"status {status} after {self.stop_times_s[-1]:.0f} s"
        assert status == 0, f"no clean stop, {took}: {worker.log.read_text()[-2000:]}"

    def logs(self):
        return "".join(log.read_text() for log in self._directory.glob("worker-*/worker.log"))

    def _any(self):
        return self._rng.choice(self.workers)


FAULTS = (
    Fleet.sigkill,
    Fleet.freeze,
    Fleet.scale,
    Fleet.reject_writes,
    Fleet.sigterm,
    Fleet.wipe,
    Fleet.restart_broker,
)
