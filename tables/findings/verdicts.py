"""Judges one resource: its troubles are heard, and its findings fire, change or resolve."""

from math import inf

from tables.findings import context, ledger, reports
from tables.findings.cluster import JUDGE, Cluster
from tables.findings.hearing import Hearing
from tables.findings.state import CASES, CHARTED, TROUBLES, Case, Problem, Ref, Trouble, keep
from tables.shelf import Key

# A judgement reads all of a resource's troubles. Past this many it rests in proportion, which
# bounds both the cost of a pod's update and how often a large finding is republished.
_PROMPT_TROUBLES = 20
_REST_PER_TROUBLE_S = 0.01


def judge_touched(cluster: Cluster) -> None:
    for subject in list(cluster.touched):
        case = cluster.step.get(CASES, subject)
        if case and case.rest_until_s > cluster.step.now_s:
            cluster.judge_by(subject, case.rest_until_s)
        else:
            judge(cluster, subject)


def judge(cluster: Cluster, subject: Ref, *, final: bool = False) -> None:
    step = cluster.step
    stored, filed = step.get(CASES, subject), list(step.scan(TROUBLES, subject))
    if not (stored or filed):
        return
    case = stored or Case()
    hearing = Hearing(cluster, subject, case, final=final)
    troubles = [trouble for key, trouble in filed if _sweep(cluster, hearing, case, key, trouble)]
    for trouble in troubles:
        hearing.hear(trouble)
    hearing.conclude()

    firing, charted = {}, set()
    for reason in sorted(hearing.claims):
        report = reports.Report(cluster, subject, reason, hearing.claims, troubles)
        expired = case.firing.get(reason, 0)
        if report.publish(expired, has_news=case.has_news):
            firing[reason] = expired
            charted |= {pod.node for pod in report.charted_pods if pod.node}
    for reason in case.firing:
        if reason not in firing:
            ledger.resolve(step, ledger.fingerprint_of(step, subject, reason))
    case.firing, case.has_news = firing, False
    _chart(cluster, subject, case, sorted(charted) if context.shows_metrics(cluster) else [])
    _adjourn(cluster, subject, case, hearing.next_s, len(troubles))


def close(cluster: Cluster, subject: Ref) -> None:
    """The resource was deleted: its findings resolve, whatever its pods do until they follow."""
    step = cluster.step
    step.delete(TROUBLES, (*subject, "poller"))
    if step.keys(TROUBLES, subject):
        case = step.get(CASES, subject) or Case()
        case.deleted_until_s = step.now_s + 2 * cluster.settings.healthy_seconds
        step.put(CASES, subject, case)
    judge(cluster, subject)


def reopen(cluster: Cluster, subject: Ref) -> None:
    """A resource of that name exists again. It does not answer for the old one's pods."""
    step = cluster.step
    if (case := step.get(CASES, subject)) and case.deleted_until_s:
        case.deleted_until_s = 0
        step.put(CASES, subject, case)
        for key, trouble in step.scan(TROUBLES, subject):
            if trouble.presence != "present":
                step.delete(TROUBLES, key)


def _sweep(cluster: Cluster, hearing: Hearing, case: Case, key: Key, trouble: Trouble) -> bool:
    """Drops what has expired, keeping its count. Returns whether any of the trouble is left."""
    step = cluster.step
    if cluster.has_lost(trouble.node):
        return True

    def unexpired(problems: list[Problem]) -> list[Problem]:
        return [problem for problem in problems if hearing.expiry_s(problem) > step.now_s]

    problems, memory = unexpired(trouble.problems), unexpired(trouble.memory)
    if (problems, memory, None) == (trouble.problems, trouble.memory, trouble.frozen):
        return True
    for problem in trouble.problems:
        if problem not in problems and problem.reason in case.firing:
            case.firing[problem.reason] += problem.count
    trouble.problems, trouble.memory, trouble.frozen = problems, memory, None
    if trouble.is_empty:
        step.delete(TROUBLES, key)
        return False
    step.put(TROUBLES, key, trouble)
    return True


def _chart(cluster: Cluster, subject: Ref, case: Case, nodes: list[str]) -> None:
    for node in sorted(set(nodes) ^ set(case.charted)):
        others = [each for each in cluster.step.get(CHARTED, node) or () if each != subject]
        keep(cluster.step, CHARTED, node, [*others, subject] if node in nodes else others)
    case.charted = nodes


def _adjourn(cluster: Cluster, subject: Ref, case: Case, next_s: float, troubles: int) -> None:
    step, is_large = cluster.step, troubles > _PROMPT_TROUBLES
    case.rest_until_s = step.now_s + troubles * _REST_PER_TROUBLE_S if is_large else 0
    if (
        case.firing
        or max(case.rest_until_s, case.excused_until_s, case.deleted_until_s) > step.now_s
    ):
        step.put(CASES, subject, case)
    else:
        step.delete(CASES, subject)
    if next_s < inf:
        step.set_alarm((JUDGE, *subject), max(next_s, case.rest_until_s))
    else:
        step.cancel_alarm((JUDGE, *subject))
