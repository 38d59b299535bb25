"""Finds the custom resources that `eventHandler.allCustomResources` adds."""

import logging
from http import HTTPStatus

from producers.kube.client import Api
from producers.kube.errors import ApiError
from streams.kinds import is_among
from streams.selection import Selection

log = logging.getLogger(__name__)


class CustomKinds:
    def __init__(self, api: Api, selection: Selection) -> None:
        self._api = api
        self._selection = selection
        self._found: set[str] = set()
        self._forbidden: set[str] = set()

    async def new(self) -> list[str]:
        """Those that the account may read, and that no earlier call returned."""
        selection, found, forbidden = self._selection, [], set()
        for kind in await self._api.custom_kinds() if selection.all_custom_resources else ():
            is_known = kind in self._found or is_among(kind, selection.kinds)
            if is_known or selection.reads_results(kind) or not selection.watches(kind):
                continue
            try:
                path = (await self._api.discover(kind)).path(next(iter(selection.namespaces), None))
                await self._api.get(path, {"limit": "1"})
                found.append(kind)
            except ApiError as error:
                if error.status == HTTPStatus.FORBIDDEN:
                    forbidden.add(kind)
        if news := sorted(forbidden - self._forbidden):
            log.warning("Leaving out custom resources that we may not list: %s", ", ".join(news))
        self._found.update(found)
        self._forbidden |= forbidden
        return found
