"""A question about the whole fleet, which each replica answers for its own partitions."""

import asyncio
import re
import time
from collections.abc import AsyncIterator, Iterable, Mapping, Sequence
from functools import cache
from typing import (
    Annotated,
    Any,
    ClassVar,
    Literal,
    NamedTuple,
    Self,
    TypeVar,
    get_args,
    get_origin,
)

import msgspec
from msgspec.structs import FieldInfo

from fleetstream.views.problems import BadParameter
from tables.table import Table

__all__ = ["Partition", "Query", "about", "paced"]

T = TypeVar("T")

# The longest that a query keeps the agents waiting.
_TURN_S = 0.004
# Three of these still fit in a table's key.
MAX_PARAMETER_CHARS = 1024
_PLACE = re.compile(r" - at `\$.*`$")


class Partition(NamedTuple):
    """One partition's table of each agent."""

    fleet: Table
    findings: Table
    node_usage: Table
    cluster_usage: Table
    plugins: Mapping[str, Table] = {}
    """By the agent's name."""

    @property
    def by_agent(self) -> dict[str, Table]:
        ours = ("fleet", "findings", "node-usage", "cluster-usage")
        return dict(zip(ours, self[:4], strict=True)) | dict(self.plugins)


class Query(msgspec.Struct, rename="camel", omit_defaults=True, kw_only=True):
    """The fields are the route's parameters, and the docstring is its description."""

    path: ClassVar[str]
    part_type: ClassVar[Any] = Any

    @classmethod
    def answer_type(cls) -> Any:
        return Any

    async def read(self, partitions: Sequence[Partition]) -> Any:
        """This replica's part of the answer."""
        raise NotImplementedError

    def combine(self, parts: Sequence[Any]) -> Any:
        """The answer, from parts that between them cover every partition once."""
        raise NotImplementedError

    def check(self) -> None:
        """Raises `BadParameter` for parameters that do not go together."""

    def in_bulk(self) -> Self:
        """The same question, from someone who will read every page."""
        return self

    @classmethod
    def parse(cls, parameters: Iterable[tuple[str, str]]) -> Self:
        fields, values = _fields(cls), {}
        for name, text in parameters:
            if name not in fields:
                raise BadParameter(name, f"unknown; known are: {', '.join(fields) or 'none'}")
            if fields[name].name in values:
                raise BadParameter(name, "given twice")
            values[fields[name].name] = _convert(name, text, fields[name].type)
        query = cls(**values)
        query.check()
        return query


def about(description: str, **limits: Any) -> msgspec.Meta:
    return msgspec.Meta(description=description, **limits)


async def paced(items: Iterable[T]) -> AsyncIterator[T]:
    """Lets the agents run between items, so a table may change from one item to the next."""
    turn_ends_s = time.perf_counter() + _TURN_S
    for item in items:
        yield item
        if time.perf_counter() > turn_ends_s:
            await asyncio.sleep(0)
            turn_ends_s = time.perf_counter() + _TURN_S


def equal(*pairs: tuple[object, object]) -> bool:
    """Whether each filter that was given equals its value."""
    return all(wanted is None or wanted == value for wanted, value in pairs)


def among(wanted: Sequence[object] | None, value: object) -> bool:
    return wanted is None or value in wanted


def mentions(search: str | None, *texts: str | None) -> bool:
    """Whether each word of `search` is part of one of the texts."""
    if search is None:
        return True
    text = "\0".join(filter(None, texts)).casefold()
    return all(word in text for word in search.casefold().split())


@cache
def _fields(query: type[Query]) -> dict[str, FieldInfo]:
    return {field.encode_name: field for field in msgspec.structs.fields(query)}


def _convert(name: str, text: str, annotation: Any) -> Any:
    if "\0" in text:
        raise BadParameter(name, "holds a NUL character")
    if len(text) > MAX_PARAMETER_CHARS and name != "cursor":
        raise BadParameter(name, f"is longer than {MAX_PARAMETER_CHARS} characters")
    kind = _bare(annotation)
    is_list = get_origin(kind) is list
    member = get_args(kind)[0] if is_list else kind
    words = text.split(",") if is_list else [text]
    if get_origin(member) is Literal and not set(words) <= set(get_args(member)):
        raise BadParameter(name, f"must be among: {', '.join(get_args(member))}")
    # Where None is allowed, the text `null` would be read as no filter at all.
    shape = kind if text.lower() == "null" else annotation
    try:
        return msgspec.convert(words if is_list else text, shape, strict=False)
    except msgspec.ValidationError as error:
        raise BadParameter(name, _PLACE.sub("", str(error)).replace(" | null", "")) from None


def _bare(annotation: Any) -> Any:
    """A parameter's type, without its description and its `| None`."""
    if get_origin(annotation) is Annotated or type(None) in get_args(annotation):
        return _bare(get_args(annotation)[0])
    return annotation
