"""Files each object's problems under its top owner, where they are judged together."""

from math import inf

from msgspec.structs import replace

from tables.findings.cluster import Cluster
from tables.findings.state import CASES, OBJECTS, TROUBLES, Known, Problem, Ref, Trouble
from tables.shelf import Key

# Pods of these belong to the owner's own controller, if it has one.
GO_BETWEENS = ("ReplicaSet", "Job")
# These outlast their pod by a healthy spell, so that its replacement continues the finding.
_LINGERING = ("CrashLoopBackOff", "OOMKilled", "MemoryNearLimit")


def key_of(ref: Ref, known: Known) -> Key:
    return (*known.subject, ref.kind, ref.name, known.uid)


def top_owner(cluster: Cluster, ref: Ref, known: Known, old: Known | None) -> Ref:
    owner = known.owner
    if ref.kind != "Pod" or owner is None or owner.kind not in GO_BETWEENS:
        return known.family
    if go_between := cluster.known(owner):
        return go_between.subject
    # It may have been deleted before its pods.
    return old.subject if old and old.owner == owner else known.family


def file(cluster: Cluster, ref: Ref, known: Known, wait_until_s: float = 0) -> None:
    """Brings the object's trouble up to date with its facts."""
    step, facts, key = cluster.step, known.facts, key_of(ref, known)
    old = step.get(TROUBLES, key)
    problems = [problem for problem in facts.problems if problem.until_s > step.now_s]
    leaving = known.leaving and ref.kind == "Pod"
    if not (old or problems or leaving):
        return
    new = describe(ref, known, problems)
    new.wait_until_s = old.wait_until_s if old else wait_until_s
    if old:
        new.memory = old.memory
        if cluster.has_lost(facts.node):
            new.frozen = old.problems + old.memory if old.frozen is None else old.frozen
    if leaving:
        new.presence = "leaving"
        new.problems = _fading(cluster, old.problems) if old else []
    if new != old:
        store(cluster, key, new)


def strand(cluster: Cluster, ref: Ref, pod: Known) -> None:
    """Its node is lost. However healthy it still looks, its workload may go down with it."""
    key = key_of(ref, pod)
    if cluster.step.get(TROUBLES, key) is None:
        store(cluster, key, replace(describe(ref, pod, []), frozen=[]))


def describe(ref: Ref, known: Known, problems: list[Problem]) -> Trouble:
    facts = known.facts
    return Trouble(
        ref,
        problems,
        known.visible,
        labels=facts.labels,
        node=facts.node,
        owner=known.owner,
        family=known.family,
    )


def store(cluster: Cluster, key: Key, trouble: Trouble) -> None:
    """Ordinary start-up costs no judgement: a problem that is not yet due only sets an alarm."""
    step, subject = cluster.step, Ref(*key[:3])
    if trouble.is_empty:
        step.delete(TROUBLES, key)
    else:
        step.put(TROUBLES, key, trouble)
    due_s = min((each.due_s for each in trouble.problems + trouble.memory), default=inf)
    if due_s <= step.now_s or step.get(CASES, subject) is not None:
        cluster.touch(subject)
    elif due_s < inf:
        cluster.judge_by(subject, due_s)


def withdraw(cluster: Cluster, ref: Ref, known: Known) -> None:
    """The object is gone."""
    key = key_of(ref, known)
    if trouble := cluster.step.get(TROUBLES, key):
        lingers = known.subject != ref and not cluster.has_lost(trouble.node)
        problems = _fading(cluster, trouble.problems + trouble.memory) if lingers else []
        remains = replace(trouble, presence="gone", node="", memory=[], frozen=None)
        store(cluster, key, replace(remains, problems=problems))


def move(cluster: Cluster, old_key: Key, new_key: Key) -> None:
    if old_key != new_key and (trouble := cluster.step.get(TROUBLES, old_key)):
        cluster.step.delete(TROUBLES, old_key)
        cluster.touch(Ref(*old_key[:3]))
        store(cluster, new_key, trouble)


def rehome_pods(cluster: Cluster, go_between: Ref, old: Known | None, subject: Ref) -> None:
    """A ReplicaSet or Job has shown its controller: its pods' troubles move there."""
    guess = Ref(go_between.namespace, "Deployment", go_between.name.rpartition("-")[0])
    for source in (old.subject,) if old else (go_between, guess):
        if source == subject:
            continue
        for key, trouble in cluster.step.scan(TROUBLES, (*source, "Pod")):
            if trouble.owner != go_between:
                continue
            move(cluster, key, (*subject, *key[3:]))
            if (pod := cluster.known(trouble.ref)) and key_of(trouble.ref, pod) == key:
                pod.subject = subject
                cluster.step.put(OBJECTS, trouble.ref.by_kind, pod)


def _fading(cluster: Cluster, problems: list[Problem]) -> list[Problem]:
    now_s = cluster.step.now_s
    return [
        replace(problem, until_s=min(problem.until_s, now_s + cluster.settings.healthy_seconds))
        for problem in problems
        if problem.reason in _LINGERING and problem.due_s <= now_s
    ]
