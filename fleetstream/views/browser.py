"""What a browser needs: the console's files, and a session in exchange for the token."""

import time
from functools import cache
from pathlib import Path
from typing import Any

from aiohttp.web import HTTPNotFound, Request, Response

from fleetstream.views.access import SESSION_COOKIE, SESSION_S
from fleetstream.views.base import SiteView, json_response
from fleetstream.views.problems import TokenNeeded

_CONSOLE = Path(__file__).parent / "console"
_CONTENT_TYPES = {
    ".html": "text/html",
    ".js": "text/javascript",
    ".css": "text/css",
    ".svg": "image/svg+xml",
}


class ConsoleFile(SiteView):
    """They are the same for everyone, and include the form that asks for the token."""

    path = "/console/{name:.+}"
    is_open = True

    async def get(self, request: Request, name: str = "index.html", **_: Any) -> Response:
        if name not in _files():
            raise HTTPNotFound
        content_type = _CONTENT_TYPES[Path(name).suffix]
        return Response(body=_files()[name], content_type=content_type, charset="utf-8")


class Console(ConsoleFile):
    path = "/"


class Session(SiteView):
    path = "/session"
    is_open = True

    async def get(self, request: Request, **_: Any) -> Response:
        try:
            self.site.access.admit(request)
        except TokenNeeded:
            return json_response({"state": "signedOut"})
        return json_response({"state": "signedIn" if self.site.access.has_token else "open"})

    async def post(self, request: Request, **_: Any) -> Response:
        self.site.access.check_token(request)
        response = json_response({"state": "signedIn"})
        response.set_cookie(
            SESSION_COOKIE,
            self.site.access.session(int(time.time()) + SESSION_S),
            max_age=SESSION_S,
            httponly=True,
            samesite="Strict",
            # TLS ends at a proxy, if anywhere, but the browser knows which it is using.
            secure=request.headers.get("Origin", "").startswith("https://"),
        )
        return response

    async def delete(self, request: Request, **_: Any) -> Response:
        response = json_response({"state": "signedOut"})
        response.del_cookie(SESSION_COOKIE)
        return response


@cache
def _files() -> dict[str, bytes]:
    found = (file for file in _CONSOLE.rglob("*") if file.suffix in _CONTENT_TYPES)
    return {file.relative_to(_CONSOLE).as_posix(): file.read_bytes() for file in found}
