"""What a reflector tells its reader, and how each is read from the API server's JSON.

Objects have their `kind` and `apiVersion`, and are not yet redacted.
"""

from typing import Any, Literal

import msgspec
import orjson

from producers.kube.discovery import Resource
from producers.kube.errors import ApiError, refusal
from producers.kube.lines import MAX_LINE_BYTES
from streams.errors import BadInput
from streams.records import decode


class Page(msgspec.Struct):
    """Part of a list. A list that breaks off gets no `ListEnd`, and the next has a new id."""

    listing: str
    objects: list[dict[str, Any]]


class ListEnd(msgspec.Struct):
    """The pages of `listing` held every object there is, `count` in all."""

    listing: str
    resource: Resource
    count: int
    resource_version: str


class WatchEvent(msgspec.Struct):
    type: Literal["ADDED", "MODIFIED", "DELETED"]
    object: dict[str, Any]


class Skipped(msgspec.Struct):
    """A watch line that cannot be read. Its text is withheld: it may hold secrets."""

    reason: str


Notice = Page | ListEnd | WatchEvent | Skipped


class ListMetadata(msgspec.Struct, rename="camel"):
    resource_version: str
    next_token: str = msgspec.field(default="", name="continue")


class _List(msgspec.Struct):
    metadata: ListMetadata
    items: list[dict[str, Any]] | None


def read_page(body: bytes, resource: Resource) -> tuple[list[dict[str, Any]], ListMetadata]:
    try:
        page = decode(body, _List)
    except BadInput as error:
        raise ApiError(f"the list cannot be read: {error}") from None
    identity = {"kind": resource.kind, "apiVersion": resource.api_version}
    return [identity | item for item in page.items or ()], page.metadata


def read_line(line: bytes | None) -> tuple[WatchEvent | Skipped | None, str | None]:
    """The line's notice (a bookmark has none) and version. An ERROR line raises `ApiError`."""
    if line is None:
        return Skipped(f"a watch line is longer than {MAX_LINE_BYTES} bytes"), None
    try:
        event = orjson.loads(line)
    except orjson.JSONDecodeError as error:
        return Skipped(f"a watch line is not JSON: {error.msg}"), None
    try:
        change, obj = event["type"], event["object"]
        if change == "ERROR":
            raise refusal(int(obj["code"]), orjson.dumps(obj))
        version = obj["metadata"]["resourceVersion"]
    except (KeyError, TypeError, ValueError):
        return Skipped("a watch line is not an event with an object and its version"), None
    if change in ("ADDED", "MODIFIED", "DELETED"):
        return WatchEvent(change, obj), version
    return None, version
