"""Mounts the views on a Faust app, with or without Kafka behind it."""

import asyncio
import re
import warnings
from collections.abc import AsyncIterator, Sequence
from typing import Any, cast

import faust
from aiohttp.web import Application
from faust.exceptions import AlreadyConfiguredWarning
from faust.web.base import BlueprintManager
from faust.web.drivers.aiohttp import Web
from msgspec.structs import replace
from yarl import URL

from fleetstream.views import export
from fleetstream.views.access import Access
from fleetstream.views.answers import PeerView, query_views
from fleetstream.views.api import QUERIES
from fleetstream.views.api.history_database import HistoryDatabase
from fleetstream.views.base import Site, SiteView, add_headers, gate
from fleetstream.views.browser import Console, ConsoleFile, PeerSignOuts, Session
from fleetstream.views.gather import Gatherer
from fleetstream.views.openapi import OpenApi
from fleetstream.views.probes import Health, Metrics, Readiness
from fleetstream.views.query import Query
from fleetstream.views.replica import Replica
from fleetstream.views.settings import WebSettings
from fleetstream.views.sign_outs import SignOuts

_VIEWS = (
    Console,
    ConsoleFile,
    Session,
    Health,
    Readiness,
    Metrics,
    OpenApi,
    PeerView,
    PeerSignOuts,
)
# aiohttp knows the route `/a/{name:.+}` as `/a/{name}`.
_PATTERN = re.compile(r":[^}]*")


def faust_settings(web: WebSettings) -> dict[str, Any]:
    return {
        "web_bind": web.bind,
        "web_port": web.port,
        "web_host": web.host,
        "canonical_url": web.url,
    }


def mount(
    app: faust.App,
    replica: Replica,
    web: WebSettings,
    routes: Sequence[type[Query]] = (),
    history: HistoryDatabase | None = None,
) -> None:
    """`routes` are the plugins'. Raises `BadSetting` if the fleet's state would be open to the
    network by accident."""
    access = Access(web)
    access.check_bind(web.bind)
    gatherer = Gatherer(replica, app.conf.id, access.peer_headers, history)
    sign_outs = SignOuts(gatherer.tell_peers)
    site = Site(replica, access, gatherer, (*QUERIES, *routes), sign_outs, web.banner)
    views: list[type[SiteView]] = [*_VIEWS, *query_views(site.queries)]
    # None of Faust's own pages, whatever its flags and variables say: they dump whole tables.
    app.web.blueprints = BlueprintManager()
    for view in views:
        app.page(view.path)(type(view.__name__, (view,), {"site": site}))

    async def before_listening(_: Application) -> None:
        _follow_faust_flags(app, web, access)

    async def while_listening(_: Application) -> AsyncIterator[None]:
        exchanging = asyncio.create_task(sign_outs.keep_exchanging())
        yield
        exchanging.cancel()

    async def after_listening(_: Application) -> None:
        await site.gatherer.close()

    server = cast(Web, app.web).web_app
    open_paths = {_PATTERN.sub("", view.path) for view in views if view.is_open}
    server.middlewares.append(gate(access, open_paths, sign_outs))
    server.on_response_prepare.append(add_headers)
    server.on_startup.append(before_listening)
    if access.has_token:
        server.cleanup_ctx.append(while_listening)
    server[export.RUNNING] = set()
    server.on_shutdown.append(export.abort_all)
    server.on_cleanup.append(after_listening)


def _follow_faust_flags(app: faust.App, web: WebSettings, access: Access) -> None:
    """`faust worker` applies `--web-bind`, `--web-port` and `--web-host` after the app is made."""
    conf = app.conf
    access.check_bind(conf.web_bind)
    advertise = web.advertise if conf.web_host == web.host else conf.web_host
    actual = replace(web, bind=conf.web_bind, port=conf.web_port, advertise=advertise)
    # Faust warns of any setting that changes once it has been read. Peers have yet to see this.
    with warnings.catch_warnings(action="ignore", category=AlreadyConfiguredWarning):
        conf.canonical_url = URL(actual.url)
