"""Serves the views over an embedded pipeline, from a Faust app that has no Kafka."""

import logging
from collections.abc import Sequence
from contextlib import AbstractAsyncContextManager

import faust

from fleetstream.history.settings import HistorySettings
from fleetstream.runners.embedded import Pipeline
from fleetstream.runners.serving import running
from fleetstream.views import server
from fleetstream.views.api.history_database import open_history
from fleetstream.views.query import Query
from fleetstream.views.settings import WebSettings


class _WebOnly(faust.App):
    logger = logging.getLogger("faust")
    producer_only = True

    async def on_first_start(self) -> None:
        """Faust would make a data directory here."""


def serving(
    pipeline: Pipeline,
    web: WebSettings,
    routes: Sequence[type[Query]] = (),
    history: HistorySettings | None = None,
) -> AbstractAsyncContextManager[None]:
    app = _WebOnly("fleetstream", **server.faust_settings(web))
    app.boot_strategy.enable_kafka = False
    server.mount(app, pipeline, web, routes, open_history(history))
    return running(app)
