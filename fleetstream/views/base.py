"""What every view has, and what happens around every request."""

from collections.abc import Mapping
from typing import Any, ClassVar, NamedTuple

from aiohttp.typedefs import Handler, Middleware
from aiohttp.web import HTTPError, Request, Response, StreamResponse, middleware
from faust.web import View

from fleetstream.views.access import Access
from fleetstream.views.api import QUERIES
from fleetstream.views.gather import Gatherer
from fleetstream.views.problems import Problem, Refusal
from fleetstream.views.query import Query
from fleetstream.views.replica import Replica
from fleetstream.views.sign_outs import SignOuts
from streams.records import encode

_CONTENT_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
    "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
    "require-trusted-types-for 'script'; trusted-types 'none'"
)
_HEADERS = {
    "Content-Security-Policy": _CONTENT_POLICY,
    "X-Content-Type-Options": "nosniff",
    "X-Frame-Options": "DENY",
    "Referrer-Policy": "no-referrer",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Cache-Control": "no-store",
    "Server": "Fleetstream",
}


class Site(NamedTuple):
    replica: Replica
    access: Access
    gatherer: Gatherer
    queries: tuple[type[Query], ...] = QUERIES
    sign_outs: SignOuts | None = None
    banner: str | None = None


class SiteView(View):
    path: ClassVar[str]
    is_open: ClassVar[bool] = False
    """Whether it is served without the token. Such a view must tell nothing about the fleet."""
    site: ClassVar[Site]


def json_response(
    value: Any, status: int = 200, headers: Mapping[str, str] | None = None
) -> Response:
    body = encode(value)
    return Response(body=body, status=status, headers=headers, content_type="application/json")


async def admit(request: Request, access: Access, sign_outs: SignOuts | None) -> None:
    access.admit(request)
    end_s = access.session_of(request)
    if end_s is not None and sign_outs and not await sign_outs.is_open(end_s):
        access.check_token(request)


def gate(access: Access, open_paths: set[str], sign_outs: SignOuts | None = None) -> Middleware:
    """Everything but `open_paths` needs the token, so a new route is closed until it is opened."""

    @middleware
    async def guard(request: Request, handler: Handler) -> StreamResponse:
        resource = request.match_info.route.resource
        try:
            if resource is None or resource.canonical not in open_paths:
                await admit(request, access, sign_outs)
            return await handler(request)
        except Refusal as refusal:
            return json_response(refusal.problem, refusal.status, refusal.headers)
        except HTTPError as error:
            allow = {"Allow": error.headers["Allow"]} if "Allow" in error.headers else None
            return json_response(Problem(error.reason.lower()), error.status, allow)

    return guard


async def add_headers(_: Request, response: StreamResponse) -> None:
    response.headers.update(_HEADERS)
