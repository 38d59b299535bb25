"""Rows get their metrics' names. What is unknown is left out."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, TypeVar

import msgspec

from streams.usage import Point
from tables.usage.catalogue import NAMESPACE_NAMES, OVERALL_NAMES, POD_NAMES

V = TypeVar("V")


def _values(names: Sequence[str]) -> Callable[..., Any]:
    """Makes what encodes as a dict of these names would, and is far quicker to build."""
    fields = [(name, Any, None) for name in names]
    return msgspec.defstruct("Values", fields, omit_defaults=True, gc=False)


_OVERALL_VALUES = _values(OVERALL_NAMES)
_NAMESPACE_VALUES = _values(NAMESPACE_NAMES)
_POD_VALUES = _values(POD_NAMES)
_NO_POD_VALUES = _POD_VALUES()


def for_record(
    overall: Sequence[V | None],
    namespaces: Mapping[str, Sequence[V | None]],
    pods: Iterable[tuple[dict[str, str], Sequence[V | None]]] = (),
) -> list[Point[V]]:
    """Points that are only to be encoded: their values cannot be read as a dict."""
    return [
        Point({}, _OVERALL_VALUES(*overall)),
        *[Point({"namespace": name}, _NAMESPACE_VALUES(*row)) for name, row in namespaces.items()],
        *[
            Point(dimensions, values)
            for dimensions, row in pods
            if (values := _POD_VALUES(*row)) != _NO_POD_VALUES
        ],
    ]


def point(dimensions: dict[str, str], names: Sequence[str], row: Sequence[V | None]) -> Point[V]:
    # A row that was stored before a metric was added is shorter than its names.
    values = {name: value for name, value in zip(names, row, strict=False) if value is not None}
    return Point(dimensions, values)


def overall_point(row: Sequence[V | None]) -> Point[V]:
    return point({}, OVERALL_NAMES, row)


def namespace_point(namespace: str, row: Sequence[V | None]) -> Point[V]:
    return point({"namespace": namespace}, NAMESPACE_NAMES, row)
