"""Figures are kept as rows, in the catalogue's order, and get their names only to be published.

Rows seldom hold an unknown, and looking for one costs more than the arithmetic. So each function
tries the plain way first, which None fails.
"""

from collections.abc import Sequence
from typing import Any

from streams.node_windows import Row
from streams.usage import Spread

# Average, minimum and maximum; one number where all three are the same.
Extent = tuple[int | float, int | float, int | float] | int | float
Extents = list[Extent | None]


def total(rows: Sequence[Row]) -> Row:
    """Each column's sum. A column is unknown only if it is unknown in every row."""
    if len(rows) == 1:
        return rows[0]
    try:
        return list(map(sum, zip(*rows, strict=True)))
    except TypeError:
        return [sum(column) if column else None for column in _known_columns(rows)]


def extents(rows: Sequence[Row]) -> Extents:
    """Each column's extent, over the rows in which it is known."""
    try:
        columns = list(map(sorted, zip(*rows, strict=True)))
    except TypeError:
        columns = list(map(sorted, _known_columns(rows)))
    return [None if not c else c[0] if c[0] == c[-1] else _extent(c) for c in columns]


def average(extent: Extent | None) -> int | float | None:
    return extent[0] if isinstance(extent, tuple) else extent


def maximum(extent: Extent | None) -> int | float | None:
    return extent[2] if isinstance(extent, tuple) else extent


def spreads(row: Extents) -> list[Spread | None]:
    return [
        None if e is None else Spread(*e) if isinstance(e, tuple) else Spread(e, e, e) for e in row
    ]


def _known_columns(rows: Sequence[Row]) -> list[Sequence[Any]]:
    return [
        [value for value in column if value is not None] if None in column else column
        for column in zip(*rows, strict=True)
    ]


def _extent(ordered: Sequence[float]) -> Extent:
    low, high = ordered[0], ordered[-1]
    mean = sum(ordered) / len(ordered)
    # Rounding can put the mean of nearly equal values just outside them.
    return (mean if low <= mean <= high else low, low, high)
