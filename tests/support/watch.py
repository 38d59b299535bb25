"""`fleetstream watch` and a worker, on a real API server and real Kafka."""

from streams.topics import CHANGES, OBJECTS
from tests.support.kube import unique
from tests.support.topics import read_until


class LiveCluster:
    """Watches one namespace. `config` is given to the watcher and the worker alike."""

    def __init__(self, kubernetes, kafka, commands, namespace):
        self._kubernetes, self._kafka, self._commands = kubernetes, kafka, commands
        self._namespace = namespace
        self.config = {"kafka": kafka, "eventHandler": {"filters": {"namespaces": [namespace]}}}

    def start_worker(self):
        return self._commands.worker(self._kafka, self.config).ready()

    def start_watcher(self, *flags, kubeconfig=None):
        kubeconfig = kubeconfig or self._kubernetes.kubeconfig
        flags = ("--cluster", "prod", "--kubeconfig", kubeconfig, *flags)
        return self._commands.start("watch", *flags, config=self.config)

    async def listed(self, *kinds, times=1):
        """Waits until each of `kinds` has been listed so many times."""

        def is_done(outputs):
            markers = [item["kind"] for item in items(outputs) if item["type"] == "LISTED"]
            return all(markers.count(kind) >= times for kind in kinds)

        await read_until(self._kafka, OBJECTS, is_done)

    async def changes(self, like):
        """Every change up to now in the namespace, as (operation, name).

        It creates one more object `like` the given one, whose change comes after all of that kind.
        """
        assert self._kafka.partitions == 1, "changes have no order across partitions"
        last = unique("last")
        self._kubernetes.create(like | {"metadata": {"name": last, "namespace": self._namespace}})
        outputs = await read_until(
            self._kafka, CHANGES, lambda seen: any(c["name"] == last for c in seen.on(CHANGES))
        )
        return [
            (change["operation"], change["name"])
            for change in outputs.on(CHANGES)
            if change.get("namespace") and not change["name"].startswith("last-")
        ]


def items(outputs):
    """The watcher's items, without the workers' ticks."""
    return [item for record in outputs.on(OBJECTS) for item in record.get("items", ())]
