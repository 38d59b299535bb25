"""Finds the kinds in which a cluster's policy engines keep their results, and lightens those."""

import logging
from collections.abc import Collection
from typing import Any

from producers.kube.client import Api
from producers.kube.errors import ApiError
from producers.kube.reflector import Reflector
from streams.kinds import is_among
from streams.policy_engines import POLICY_GROUPS, STILL_VIOLATING
from streams.selection import Selection

log = logging.getLogger(__name__)

_READ_OF_A_PASS = ("policy", "source", "category", "severity", "result", "resources")


class PolicyKinds:
    def __init__(self, api: Api, selection: Selection) -> None:
        self._api = api
        self._selection = selection
        # A group's kinds are None until it has first answered.
        groups = POLICY_GROUPS if selection.policy_engines else ()
        self._by_group: dict[str, list[str] | None] = dict.fromkeys(groups)
        self._found: set[str] = set()

    @property
    def unanswered(self) -> list[str]:
        return [group for group, kinds in self._by_group.items() if kinds is None]

    async def new(self) -> list[str]:
        """Those that no earlier call has returned, and that the configuration does not name."""
        selection, found = self._selection, []
        for group in self._by_group:
            try:
                served = await self._api.kinds_in(group)
            except ApiError as error:  # An extension server may be down.
                log.debug("Cannot look for the kinds of %s: %s", group, error)
                continue
            self._by_group[group] = list(filter(selection.reads_results, served))
            found += [k for k in served if k not in self._found and selection.reads_only_results(k)]
        self._found.update(found)
        return found

    def watched(self, reflectors: Collection[Reflector]) -> dict[str, bool]:
        """As a heartbeat's `policy_kinds`."""
        watched = dict.fromkeys(self.unanswered, False)
        for kinds in self._by_group.values():
            for kind in kinds or ():
                own = [each.is_current for each in reflectors if is_among(kind, (each.kind,))]
                watched[kind] = bool(own) and all(own)
        return watched


def lighten(report: dict[str, Any]) -> dict[str, Any]:
    """Changes it in place. Most of a report is the messages of results that passed."""
    results = report.get("results")
    for index, result in enumerate(results if isinstance(results, list) else ()):
        if not isinstance(result, dict) or result.get("message") in STILL_VIOLATING:
            continue
        if result.get("result") in ("pass", "skip"):
            report["results"][index] = {k: result[k] for k in _READ_OF_A_PASS if k in result}
    return report
