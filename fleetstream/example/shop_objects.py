"""The objects of the demo's generated cluster. None of them exists."""

from typing import Any, NamedTuple

from fleetstream.example.cast import uid
from streams.times import format_time

Json = dict[str, Any]

NAMESPACE = "webstore"
NODE = "node-a"
CLAIM = "data-orders-db-0"
CLAIM_GIB = 200


class Container(NamedTuple):
    name: str
    millicores: int
    """Its request, like `mib`, which is also its limit."""
    mib: int
    used_millicores: int
    used_mib: int


class Workload(NamedTuple):
    kind: str
    name: str
    team: str
    replicas: int
    containers: tuple[Container, ...]

    @property
    def pod_names(self) -> list[str]:
        return [f"{self.name}-{number}" for number in range(self.replicas)]

    def manifest(self, created_s: float, tag: str, *conditions: Json) -> Json:
        template = {"metadata": {"labels": {"app": self.name}}, "spec": self._pod_spec(tag)}
        made = thing("apps/v1", self.kind, self.name, created_s, labels={"team": self.team})
        made["metadata"]["annotations"] = {"runbook_url": f"https://wiki.example.com/{self.name}"}
        return made | {
            "spec": {"replicas": self.replicas, "template": template},
            "status": {"readyReplicas": self.replicas, "conditions": conditions},
        }

    def pod(self, name: str, created_s: float, tag: str, waiting: Json | None = None) -> Json:
        made = thing("v1", "Pod", name, created_s, labels={"app": self.name})
        owner = {"apiVersion": "apps/v1", "kind": self.kind, "name": self.name, "controller": True}
        if self.kind == "Deployment":
            made["metadata"]["labels"]["pod-template-hash"] = revision = uid(tag)[:8]
            owner |= {"kind": "ReplicaSet", "name": f"{self.name}-{revision}"}
        made["metadata"]["ownerReferences"] = [owner]
        state = (
            {"waiting": waiting} if waiting else {"running": {"startedAt": format_time(created_s)}}
        )
        statuses = [
            {"name": each.name, "state": state, "restartCount": 0} for each in self.containers
        ]
        return made | {
            "spec": self._pod_spec(tag) | {"nodeName": NODE},
            "status": {
                "phase": "Pending" if waiting else "Running",
                "conditions": [condition("Ready", not waiting, created_s)],
                "containerStatuses": statuses,
            },
        }

    def image(self, container: str, tag: str) -> str:
        return f"registry.example.com/{self.name}/{container}:{tag}"

    def _pod_spec(self, tag: str) -> Json:
        def described(each: Container) -> Json:
            memory = {"memory": f"{each.mib}Mi"}
            resources = {"requests": {"cpu": f"{each.millicores}m"} | memory, "limits": memory}
            return {"name": each.name, "image": self.image(each.name, tag), "resources": resources}

        claims = [{"name": "data", "persistentVolumeClaim": {"claimName": CLAIM}}]
        volumes = claims if self.kind == "StatefulSet" else []
        return {"containers": list(map(described, self.containers)), "volumes": volumes}


CART = Workload("Deployment", "cart", "payments", 2, (Container("app", 250, 256, 170, 180),))
CHECKOUT = Workload(
    "Deployment",
    "checkout",
    "payments",
    3,
    (Container("app", 2000, 4096, 220, 610), Container("proxy", 100, 128, 35, 48)),
)
SEARCH = Workload("Deployment", "search", "discovery", 2, (Container("app", 200, 1024, 640, 850),))
DATABASE = Workload(
    "StatefulSet", "orders-db", "storage", 1, (Container("postgres", 1000, 8192, 700, 5200),)
)
WORKLOADS = (CART, CHECKOUT, SEARCH, DATABASE)


def thing(api_version: str, kind: str, name: str, created_s: float, **metadata: Any) -> Json:
    own = {"name": name, "namespace": NAMESPACE, "uid": uid(kind, name)}
    metadata = own | {"creationTimestamp": format_time(created_s)} | metadata
    return {"apiVersion": api_version, "kind": kind, "metadata": metadata}


def condition(name: str, holds: bool, since_s: float, **rest: str) -> Json:
    return {"type": name, "status": str(holds), "lastTransitionTime": format_time(since_s), **rest}


def claim(created_s: float) -> Json:
    labels = {"team": DATABASE.team}
    return thing("v1", "PersistentVolumeClaim", CLAIM, created_s, labels=labels) | {
        "spec": {"accessModes": ["ReadWriteOnce"], "storageClassName": "standard"},
        "status": {"phase": "Bound", "capacity": {"storage": f"{CLAIM_GIB}Gi"}},
    }


def policy_report(workload: Workload, created_s: float) -> Json:
    """As Kyverno writes one. Only the database fails."""
    result = {"source": "kyverno", "policy": "run-as-non-root", "category": "Pod Security"}
    failure = {"result": "fail", "rule": "non-root", "message": "runAsNonRoot must be true."}
    return thing("wgpolicyk8s.io/v1alpha2", "PolicyReport", workload.name, created_s) | {
        "scope": {"kind": workload.kind, "name": workload.name, "namespace": NAMESPACE},
        "results": [result | (failure if workload is DATABASE else {"result": "pass"})],
    }
