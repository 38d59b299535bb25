"""Finds the kinds in which a cluster's policy engines keep their results, and lightens those."""

from typing import Any

from producers.kube.client import Api
from streams.policy_engines import POLICY_GROUPS
from streams.selection import Selection

_READ_OF_A_PASS = ("policy", "source", "category", "severity", "result", "resources")


async def policy_kinds(api: Api, selection: Selection) -> list[str]:
    """Raises `ApiError` unless it has found them all, since the others' results are dropped."""
    if not selection.policy_engines:
        return []
    return [kind for kind in await api.kinds_in(POLICY_GROUPS) if selection.reads_results(kind)]


def lighten(report: dict[str, Any]) -> dict[str, Any]:
    """Changes it in place. Most of a report is the messages of results that passed."""
    results = report.get("results")
    for index, result in enumerate(results if isinstance(results, list) else ()):
        if isinstance(result, dict) and result.get("result") in ("pass", "skip"):
            report["results"][index] = {k: result[k] for k in _READ_OF_A_PASS if k in result}
    return report
