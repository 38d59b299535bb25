"""Keeps the facts of a node's or a cluster's pods current."""

import asyncio
import re

from producers.follower import Follower
from producers.kube.client import Api
from producers.kube.reflector import Reflector
from producers.pod_facts import PodFacts
from streams.waiting import within

# Polls without labels start series of their own, but are better than no polls.
FIRST_LIST_S = 10


class PodWatch:
    def __init__(self, api: Api) -> None:
        self.facts = PodFacts()
        self._api = api
        self._node: str | None = None
        self._task: asyncio.Task[None] | None = None

    async def follow(self, tasks: asyncio.TaskGroup, node: str | None = None) -> None:
        """Turns to `node`'s pods, or with none to all, and waits briefly for their list."""
        if self._task:
            if node == self._node:
                return
            self._task.cancel()
        # The name may be the kubelet's own word, and must not add terms to the selector.
        selector = node and "spec.nodeName=" + re.sub(r"[\\,=]", r"\\\g<0>", node)
        pods = Follower(Reflector(self._api, "Pod", field_selector=selector))
        self._node, self._task = node, tasks.create_task(self._observe(pods))
        await within(FIRST_LIST_S, pods.settled())

    async def _observe(self, pods: Follower) -> None:
        async for namespace, name, pod in pods:
            if pod is None:
                self.facts.observe("DELETED", {"metadata": {"namespace": namespace, "name": name}})
            else:
                self.facts.observe("MODIFIED", pod)
