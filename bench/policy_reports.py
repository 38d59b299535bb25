"""A cluster's 50,000 generated Kyverno reports: listed, listed again, and then updated."""

import time
from collections.abc import Iterable, Iterator
from typing import Any

from bench.rig import Figures, Rig, expect, peak_mib
from bench.workloads.objects import batches
from streams.envelope import Message
from streams.objects import Added, Item, Listed, Modified
from streams.times import moment
from streams.topics import CHANGES, COMPLIANCE, FINDINGS

REPORTS = 50_000
POLICIES = 20
# One report in this many fails a policy.
FAILING_EVERY = 10
_VERSION = "wgpolicyk8s.io/v1alpha2"


async def policy_reports(rig: Rig, figures: Figures, reports: int = REPORTS) -> None:
    worker = rig.worker().ready()
    for name in ("listed", "listed again"):
        spent_s = await rig.cpu_s_for(worker, _messages(_listing(name, reports)))
        figures.add(f"policy reports: {name} a CPU-second", reports / spent_s)
    failing = range(0, reports, FAILING_EVERY)
    expect("findings", len(await rig.latest(FINDINGS)), POLICIES)
    expect("compliance records", await rig.count(COMPLIANCE), POLICIES)

    now = moment(time.time())
    mended = (Modified(time=now, object=_report(number, is_mended=True)) for number in failing)
    spent_s = await rig.cpu_s_for(worker, _messages(mended))
    figures.add("policy reports: updates a CPU-second", len(failing) / spent_s)
    figures.add("policy reports: peak MiB", peak_mib(worker))
    expect("compliance records", await rig.count(COMPLIANCE), 2 * POLICIES)
    expect("changes", await rig.count(CHANGES), 0)


def _listing(name: str, count: int) -> Iterator[Item]:
    now = moment(time.time())
    yield from (Added(time=now, object=_report(number), listing=name) for number in range(count))
    yield Listed(time=now, listing=name, api_version=_VERSION, kind="PolicyReport", count=count)


def _report(number: int, *, is_mended: bool = False) -> dict[str, Any]:
    """As the watcher publishes it, with no message where a result passed."""
    common = {"source": "kyverno", "category": "Pod Security Standards", "severity": "medium"}
    results = [{"policy": f"policy-{n:02}", "result": "pass"} | common for n in range(POLICIES)]
    if number % FAILING_EVERY == 0 and not is_mended:
        failure = {"result": "fail", "rule": "check", "message": "validation error: " + "x" * 150}
        results[number // FAILING_EVERY % POLICIES] |= failure
    where = {"namespace": f"team-{number % 200}", "name": f"pod-{number}"}
    return {
        "apiVersion": _VERSION,
        "kind": "PolicyReport",
        "metadata": where | {"uid": f"uid-{number}", "resourceVersion": str(1 + is_mended)},
        "scope": where | {"apiVersion": "v1", "kind": "Pod"},
        "results": results,
    }


def _messages(items: Iterable[Item]) -> list[Message]:
    return [batch.to_message(time.time()) for batch in batches("reports", items, 250)]
