"""Figures are kept as rows, in the catalogue's order, and get their names only to be published."""

from collections.abc import Sequence
from typing import Any, TypeVar

from streams.node_windows import Row
from streams.usage import Point, Spread
from tables.usage.catalogue import NAMESPACE_NAMES, OVERALL_NAMES

V = TypeVar("V")

# Average, minimum and maximum; one number where all three are the same.
Extent = tuple[int | float, int | float, int | float] | int | float
Extents = list[Extent | None]


def total(rows: Sequence[Row]) -> Row:
    """Each column's sum. A column is unknown only if it is unknown in every row."""
    if len(rows) == 1:
        return rows[0]
    return [sum(column) if column else None for column in _known_columns(rows)]


def extents(rows: Sequence[Row]) -> Extents:
    """Each column's extent, over the rows in which it is known."""
    return [_extent(column) if column else None for column in _known_columns(rows)]


def average(extent: Extent | None) -> int | float | None:
    return extent[0] if isinstance(extent, tuple) else extent


def maximum(extent: Extent | None) -> int | float | None:
    return extent[2] if isinstance(extent, tuple) else extent


def spreads(row: Extents) -> list[Spread | None]:
    return [
        None if e is None else Spread(*e) if isinstance(e, tuple) else Spread(e, e, e) for e in row
    ]


def point(dimensions: dict[str, str], names: Sequence[str], row: Sequence[V | None]) -> Point[V]:
    # A row that was stored before a metric was added is shorter than its names.
    values = {name: value for name, value in zip(names, row, strict=False) if value is not None}
    return Point(dimensions, values)


def overall_point(row: Sequence[V | None]) -> Point[V]:
    return point({}, OVERALL_NAMES, row)


def namespace_point(namespace: str, row: Sequence[V | None]) -> Point[V]:
    return point({"namespace": namespace}, NAMESPACE_NAMES, row)


def _known_columns(rows: Sequence[Row]) -> list[Sequence[Any]]:
    return [
        [value for value in column if value is not None] if None in column else column
        for column in zip(*rows, strict=True)
    ]


def _extent(values: Sequence[float]) -> Extent:
    ordered = sorted(values)
    low, high = ordered[0], ordered[-1]
    if low == high:
        return low
    mean = sum(ordered) / len(ordered)
    # Rounding can put the mean of nearly equal values just outside them.
    return (mean if low <= mean <= high else low, low, high)
