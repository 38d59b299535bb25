"""From a write to a real API server to its finding, committed on the output topic."""

import asyncio
import ssl
import time
from typing import Any

import aiohttp

from bench import producers
from bench.rig import Figures, Rig, p99
from devenv.kubernetes import Kubernetes
from streams.findings import Finding
from streams.kafka.reading import read_topic
from streams.records import decode
from streams.topics import FINDINGS

UPDATES_A_SECOND = 200
_SECONDS = 15
# One update in this many starts a crash loop in a pod of its own. The others change a label.
_CRASH_EVERY = 10
_CRASHES = UPDATES_A_SECOND * _SECONDS // _CRASH_EVERY
_PODS = "/api/v1/namespaces/default/pods"
_PATCH = {"Content-Type": "application/merge-patch+json"}
_CRASH_LOOP = {
    "phase": "Running",
    "containerStatuses": [
        {"name": "app", "restartCount": 3, "state": {"waiting": {"reason": "CrashLoopBackOff"}}}
    ],
}


async def write_to_finding(rig: Rig, figures: Figures) -> None:
    cluster = Kubernetes(rig.directory / "kubernetes")
    rig.keep(cluster.etcd)
    rig.keep(cluster.apiserver)
    async with aiohttp.ClientSession(
        cluster.url,
        connector=aiohttp.TCPConnector(ssl=ssl.create_default_context(cafile=cluster.ca_file)),
        headers={"Authorization": f"Bearer {cluster.admin_token}"},
        raise_for_status=True,
    ) as session:
        for number in range(_CRASHES + 1):
            spec = {"containers": [{"name": "app", "image": "app:1"}]}
            await session.post(_PODS, json={"metadata": {"name": f"pod-{number}"}, "spec": spec})
        rig.worker().ready()
        await producers.start(rig, "watch", {"kubernetes": {"kubeconfig": str(cluster.kubeconfig)}})
        # The whole path works before the clock starts.
        await _patch(session, f"pod-{_CRASHES}/status", {"status": _CRASH_LOOP})
        await _found_times_s(rig, 1)
        finding = asyncio.create_task(_found_times_s(rig, _CRASHES + 1))
        await asyncio.sleep(1)
        written_s = await _write(session)
        found_s = await finding
    delays_ms = [(found_s[name] - at_s) * 1000 for name, at_s in written_s.items()]
    figures.add("write to finding: p99 ms", p99(delays_ms))


async def _write(session: aiohttp.ClientSession) -> dict[str, float]:
    """When each crash was due to be written, so that a slow API server counts against us."""
    written_s, began_s = {}, time.monotonic()
    async with asyncio.TaskGroup() as tasks:
        for number in range(UPDATES_A_SECOND * _SECONDS):
            due_s = began_s + number / UPDATES_A_SECOND
            await asyncio.sleep(due_s - time.monotonic())
            if number % _CRASH_EVERY:
                labels = {"metadata": {"labels": {"revision": str(number)}}}
                tasks.create_task(_patch(session, f"pod-{number % _CRASHES}", labels))
            else:
                written_s[name := f"pod-{number // _CRASH_EVERY}"] = due_s
                tasks.create_task(_patch(session, f"{name}/status", {"status": _CRASH_LOOP}))
    return written_s


async def _patch(session: aiohttp.ClientSession, path: str, body: dict[str, Any]) -> None:
    async with session.patch(f"{_PODS}/{path}", json=body, headers=_PATCH) as response:
        await response.read()


async def _found_times_s(rig: Rig, count: int) -> dict[str, float]:
    found_s: dict[str, float] = {}
    async with asyncio.timeout(120):
        async for record in read_topic(rig.kafka, FINDINGS, follow=True):
            finding = decode(record.value, Finding)
            if finding.reason == "CrashLoopBackOff":
                found_s.setdefault(finding.resource.name, time.monotonic())
            if len(found_s) == count:
                break
    return found_s
