"""Policy reports and constraints, and clusters whose watchers send them through all the agents."""

from itertools import count

from streams.objects import Added, Deleted, Heartbeat, Listed, Modified, ObjectBatch
from streams.topics import COMPLIANCE, FINDINGS
from tests.support.timeline import at
from tests.support.web import Story

WG = "wgpolicyk8s.io/v1alpha2"
CONSTRAINTS = "constraints.gatekeeper.sh/v1beta1"
_VERSIONS = count(1)


def result(word, policy="no-latest", **fields):
    common = {"source": "kyverno", "rule": "tag", "message": f"{policy}: {word}"}
    return {"policy": policy, "result": word} | common | fields


def report(name, *results, namespace="shop", api_version=WG, kind="PolicyReport", **fields):
    """About the pod `name`. A result may be just its word."""
    where = {"namespace": namespace} if namespace else {}
    return {
        "apiVersion": api_version,
        "kind": kind,
        "metadata": {"name": name, "uid": f"uid-{name}", **where},
        "scope": {"apiVersion": "v1", "kind": "Pod", "name": name, **where},
        "results": [result(each) if isinstance(each, str) else each for each in results],
    } | fields


def constraint(name="owners", total=None, listed=(), spec=None, **status):
    """Without `total`, it has not been audited."""
    if total is not None:
        status |= {"totalViolations": total, "auditTimestamp": "2026-01-01T00:00:00Z"}
    if listed:
        status["violations"] = [
            {"kind": "Namespace", "name": each, "message": "it needs an owner"} for each in listed
        ]
    return {
        "apiVersion": CONSTRAINTS,
        "kind": "K8sRequiredLabels",
        "metadata": {"name": name, "uid": f"uid-{name}"},
        "spec": spec or {},
        **({"status": status} if status else {}),
    }


def _versioned(obj):
    return obj | {"metadata": {"resourceVersion": str(next(_VERSIONS))} | obj["metadata"]}


class Watched:
    """Each call returns what it published."""

    def __init__(self, story, name="prod"):
        self.story, self.name = story, name

    def put(self, second, *objects):
        items = [Modified(time=at(second), object=_versioned(obj)) for obj in objects]
        return self.send(second, items)

    def delete(self, second, *objects):
        items = [Deleted(time=at(second), object=_versioned(obj)) for obj in objects]
        return self.send(second, items)

    def page(self, second, listing, *objects):
        items = [Added(time=at(second), object=_versioned(o), listing=listing) for o in objects]
        return self.send(second, items)

    def listed(self, second, listing, total):
        kind = {"api_version": WG, "kind": "PolicyReport"}
        return self.send(second, [Listed(time=at(second), listing=listing, count=total, **kind)])

    def beat(self, second, kinds=None):
        return self.send(second, [Heartbeat(time=at(second), policy_kinds=kinds)])

    def send(self, second, items):
        return self.story.send(second, ObjectBatch(cluster=self.name, items=items))


def one_silent_of_two():
    """`prod` fails one policy. `edge` passed that and failed another, and then fell silent."""
    story = Story()
    prod, edge = Watched(story), Watched(story, "edge")
    edge.beat(0)
    edge.put(0, report("web", "pass"), constraint(total=1, listed=["shop"]))
    prod.put(100, report("web", result("fail", category="Baseline")))
    return story


def transitions(outputs):
    """The second, cluster and new state of each."""
    return [
        (event.time_s - at(0).timestamp(), change["cluster"], change.get("to"))
        for event, record in zip(outputs.events(COMPLIANCE), outputs.on(COMPLIANCE), strict=True)
        for change in record["changes"]
    ]


def violations(outputs):
    """The latest record of each finding."""
    return [f for f in outputs.latest(FINDINGS).values() if f["reason"] == "PolicyViolated"]
