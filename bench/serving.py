"""A worker that holds a fleet's state: how fast it answers, and how fast another takes over."""

import time

import orjson

from bench.rig import Figures, Rig, WrongResult, expect, p99, peak_mib
from devenv.workers import Worker, http_get

_REQUESTS_EACH = 20
ROUTES = (
    "summary",
    "hubs",
    "clusters",
    "clusters?phase=Importing",
    "policies",
    "findings",
    "findings?status=firing&order=worst",
    "findings?search=nothing",
    "events",
    "compliance?by=hub",
    "compliance?by=cluster",
    "compliance?by=cluster&order=worst",
    "compliance?by=policy&order=worst",
    "compliance?by=standard",
    "compliance?by=label:region",
    "compliance/matrix",
    "compliance/pairs",
    "compliance/history",
    "compliance/history?by=cluster",
    "usage",
    "usage?cluster=big&namespace=team-7",
    "usage?hostname=node-0499",
    "usage/clusters",
    "usage/nodes?status=failing",
    "usage/top",
    "usage/top?by=namespace",
    "usage/top?by=workload",
    "usage/top?by=label:team",
    "usage/top?by=container&measure=memory",
    "usage/top?measure=storage",
    "usage/workloads?order=waste",
    "usage/volumes",
)


def api_latency(worker: Worker, figures: Figures, name: str) -> None:
    """With so few requests for each route, its p99 is its slowest answer."""
    slowest_ms = {
        route: p99([_ask_ms(worker, route) for _ in range(_REQUESTS_EACH)]) for route in ROUTES
    }
    print("   ", {route: round(ms) for route, ms in slowest_ms.items()})
    figures.add(f"{name}: p99 ms of the slowest route", max(slowest_ms.values()))


def recovery(rig: Rig, worker: Worker, figures: Figures, name: str, routes: list[str]) -> None:
    """From the start of a process with an empty disk. The old worker has left the group."""
    before = [items(worker, route) for route in routes]
    expect(f"whether {routes} have items", all(before), True)
    worker.stop()
    started_s = time.monotonic()
    replacement = rig.worker()
    replacement.wait_until(lambda: replacement.is_ready, "the recovery", timeout_s=600)
    figures.add(f"{name}: seconds", time.monotonic() - started_s)
    figures.add(f"{name}: peak MiB", peak_mib(replacement))
    expect("the recovered state", [items(replacement, route) for route in routes], before)


def items(worker: Worker, route: str) -> list[object]:
    return list(orjson.loads(ask(worker, route))["items"])


def _ask_ms(worker: Worker, route: str) -> float:
    started_s = time.perf_counter()
    ask(worker, route)
    return (time.perf_counter() - started_s) * 1000


def ask(worker: Worker, route: str) -> bytes:
    if (answer := http_get(f"{worker.url}/api/v1/{route}")) is None:
        raise WrongResult(f"/api/v1/{route} gave no answer")
    return answer
