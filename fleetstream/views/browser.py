"""What a browser needs: the console's files, and a session in exchange for the token."""

from functools import cache
from pathlib import Path
from typing import Any

from aiohttp.web import HTTPBadRequest, HTTPNotFound, Request, Response

from fleetstream.views.access import SESSION_COOKIE, SESSION_S
from fleetstream.views.base import SiteView, admit, json_response
from fleetstream.views.problems import TokenNeeded
from fleetstream.views.sign_outs import PEER_PATH, SignOuts
from streams.errors import BadInput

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


class _SessionView(SiteView):
    @property
    def sign_outs(self) -> SignOuts:
        assert self.site.sign_outs, "a site is mounted with them"
        return self.site.sign_outs


class PeerSignOuts(_SessionView):
    path = PEER_PATH

    async def post(self, request: Request, **_: Any) -> Response:
        # With a session alone, one could bring back those that are too old to be checked.
        self.site.access.check_token(request)
        try:
            self.sign_outs.learn(await request.read())
        except BadInput:
            raise HTTPBadRequest from None
        return json_response(self.sign_outs.known)


class Session(_SessionView):
    path = "/session"
    is_open = True

    async def get(self, request: Request, **_: Any) -> Response:
        try:
            await admit(request, self.site.access, self.sign_outs)
        except TokenNeeded:
            return json_response({"state": "signedOut"})
        site = self.site
        state = "signedIn" if site.access.has_token else "open"
        told = {"state": state, "banner": site.banner, "hasHistory": site.gatherer.has_history}
        return json_response({name: value for name, value in told.items() if value})

    async def post(self, request: Request, **_: Any) -> Response:
        self.site.access.check_token(request)
        response = json_response({"state": "signedIn"})
        response.set_cookie(
            SESSION_COOKIE,
            self.site.access.session(await self.sign_outs.new_session()),
            max_age=SESSION_S,
            httponly=True,
            samesite="Strict",
            # TLS ends at a proxy, if anywhere, but the browser knows which it is using.
            secure=request.headers.get("Origin", "").startswith("https://"),
        )
        return response

    async def delete(self, request: Request, **_: Any) -> Response:
        """If this fails, the cookie stays, so that it can be tried again."""
        if (end_s := self.site.access.session_of(request)) is not None:
            await self.sign_outs.end(end_s)
        response = json_response({"state": "signedOut"})
        response.del_cookie(SESSION_COOKIE)
        return response


@cache
def _files() -> dict[str, bytes]:
    found = (file for file in _CONSOLE.rglob("*") if file.suffix in _CONTENT_TYPES)
    return {file.relative_to(_CONSOLE).as_posix(): file.read_bytes() for file in found}
