"""Mounts the views on a Faust app, with or without Kafka behind it."""

from typing import Any

import faust
from faust.web import Request, Response, View

from fleetstream.replica import Replica
from fleetstream.views.settings import WebSettings


def faust_settings(web: WebSettings) -> dict[str, Any]:
    return {
        "web_bind": web.bind,
        "web_port": web.port,
        "canonical_url": web.url,
        "web_tables_enabled": False,
        "web_router_enabled": False,
    }


def mount(app: faust.App, replica: Replica, web: WebSettings) -> None:
    class Health(View):
        async def get(self, request: Request, **_: Any) -> Response:
            return self.json({}, status=200 if replica.is_alive else 503)

    class Ready(View):
        async def get(self, request: Request, **_: Any) -> Response:
            return self.json({}, status=200 if replica.is_ready else 503)

    app.page("/healthz")(Health)
    app.page("/readyz")(Ready)
