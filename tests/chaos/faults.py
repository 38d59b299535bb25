"""Two or three workers, and what can befall them."""

import asyncio
import shutil
import signal
import time

from devenv.processes import wait_for
from streams.kafka.admin import topic_config
from streams.topics import COMPLIANCE, METRICS, changelog
from tests.support.topics import configure

SESSION_S = 3
CONFIG = {"worker": {"sessionSeconds": SESSION_S}}
DRAIN_LIMIT_S = 30


class Fleet:
    """Each fault blocks while it lasts. `heal` then does what Kubernetes would."""

    def __init__(self, broker, kafka, commands, rng, worker_options):
        self.stop_times_s = []
        self._broker, self._kafka, self._rng = broker, kafka, rng
        self._new_worker = lambda: commands.worker(kafka, CONFIG, **worker_options)
        self.workers = [self._new_worker(), self._new_worker()]

    def heal(self):
        def all_ready():
            for worker in self.workers:
                if not worker.is_running:
                    worker.start()
            return all(worker.is_ready for worker in self.workers)

        wait_for(all_ready, f"the workers to heal (see {self.workers[0].log.parent.parent})", 180)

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
        topic = self._rng.choice((METRICS, COMPLIANCE, changelog("fleet"), changelog("findings")))
        usual = topic_config(topic)
        asyncio.run(configure(self._kafka, topic, usual | {"max.message.bytes": 100}))
        time.sleep(2)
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
        assert status != -signal.SIGKILL, f"no drain within {DRAIN_LIMIT_S} s: see {worker.log}"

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
