"""Lists a cluster once, for `fleetstream check`."""

import asyncio
import logging
import time
from collections.abc import Iterator
from http import HTTPStatus

from producers.informers.custom_kinds import CustomKinds
from producers.informers.policy_kinds import PolicyKinds
from producers.informers.watcher import marker
from producers.kube.client import Api
from producers.kube.errors import ApiError
from producers.kube.notices import ListEnd, Notice, Page
from producers.kube.reflector import Reflector
from producers.recordings.shapes import Entry
from producers.redaction import redact
from streams.dead_letters import Place
from streams.errors import Unavailable
from streams.kinds import CERTIFICATE
from streams.objects import Added, Item
from streams.selection import Selection
from streams.times import moment

log = logging.getLogger(__name__)


async def list_cluster(api: Api, selection: Selection) -> list[Entry]:
    """What may not be read is left out with one notice. Any other failure raises `Unavailable`."""
    time_s, left_out = time.time(), set()

    async def items_of(kind: str) -> list[Item]:
        items: list[Item] = []
        try:
            namespaces = selection.namespaces if (await api.discover(kind)).namespaced else ()
            for namespace in sorted(set(namespaces)) or (None,):
                notices = await Reflector(api, kind, namespace=namespace).list_once()
                items += _items(notices, namespace, time_s)
        except ApiError as error:
            if error.status not in (HTTPStatus.FORBIDDEN, HTTPStatus.NOT_FOUND):
                raise Unavailable(f"cannot list {kind}: {error}") from error
            if (kind, error.status) != (CERTIFICATE, HTTPStatus.NOT_FOUND):
                left_out.add(kind)
        return items

    await api.get("/api")
    kinds = [*selection.kinds, *await CustomKinds(api, selection).new()]
    policy_kinds = PolicyKinds(api, selection)
    kinds += await policy_kinds.new()
    for group in policy_kinds.unanswered:
        log.warning("Not checked: the API group %s, which does not answer", group)
    items = [item for own in await asyncio.gather(*map(items_of, kinds)) for item in own]
    if not items or "Pod" in left_out:
        raise Unavailable(
            f"{'no pod' if items else 'nothing'} may be listed at {api.server}; an account with "
            "rights in some namespaces needs eventHandler.filters.namespaces"
        )
    if left_out:
        log.warning("Not checked (forbidden or not installed): %s", ", ".join(sorted(left_out)))
    return [Entry(time_s, Place(topic=api.server), item, saved_s=time_s) for item in items]


def _items(notices: list[Notice], namespace: str | None, time_s: float) -> Iterator[Item]:
    for notice in notices:
        if isinstance(notice, Page):
            for obj in notice.objects:
                yield Added(time=moment(time_s), object=redact(obj), listing=notice.listing)
        elif isinstance(notice, ListEnd):
            yield marker(notice, namespace, moment(time_s))
