"""A generated cluster's nodes and pods."""

import random
import uuid
from typing import NamedTuple

PODS_PER_NODE = 30
REPLICAS = 10
_NAMESPACES = [f"team-{number}" for number in range(50)]
# A few namespaces hold most pods, as in real clusters.
_WEIGHTS = [1 / rank for rank in range(1, len(_NAMESPACES) + 1)]


class Pod(NamedTuple):
    namespace: str
    deployment: str
    replica_set: str
    name: str
    uid: str
    node: str
    cpu_percent: float
    containers: int

    @property
    def labels(self) -> dict[str, str]:
        template_hash = self.replica_set.rpartition("-")[2]
        return {
            "app": self.deployment,
            "pod-template-hash": template_hash,
            "team": self.namespace,
            "tier": "backend",
        }


def population(nodes: int, seed: int) -> list[Pod]:
    """Deployments of ten replicas, scattered thirty to a node. A third have a sidecar."""
    rng = random.Random(seed)
    places = [f"node-{number:04}" for number in range(nodes) for _ in range(PODS_PER_NODE)]
    rng.shuffle(places)
    pods = []
    for number in range(len(places) // REPLICAS):
        [namespace] = rng.choices(_NAMESPACES, _WEIGHTS)
        deployment, containers = f"service-{number}", rng.choice((1, 1, 2))
        replica_set = f"{deployment}-{rng.getrandbits(40):010x}"
        for replica in range(REPLICAS):
            name = f"{replica_set}-{rng.getrandbits(16):04x}{replica}"
            uid = str(uuid.UUID(int=rng.getrandbits(128)))
            place, cpu_percent = places.pop(), rng.uniform(0.1, 20)
            pods.append(
                Pod(namespace, deployment, replica_set, name, uid, place, cpu_percent, containers)
            )
    return pods
