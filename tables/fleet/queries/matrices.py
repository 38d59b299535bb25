"""Every pair's state in one letter, which is what a heat map of a large fleet needs."""

from collections.abc import Iterator
from itertools import repeat
from typing import Annotated

import msgspec

from streams.records import Data
from tables.fleet.history import CURRENT
from tables.fleet.matrix import MATRICES
from tables.fleet.queries.current import spec_of
from tables.table import Table

_LETTERS = (
    "A letter for each of `clusters`: `c`ompliant, `n`on-compliant, `p`ending, "
    "`u`nknown, or `-` where the policy is not placed."
)


class MatrixRow(Data, kw_only=True):
    policy_id: str
    name: str | None = None
    namespace: str | None = None
    states: Annotated[str, msgspec.Meta(description=_LETTERS)]


class HubMatrix(Data, kw_only=True):
    hub: str
    clusters: list[str]
    policies: list[MatrixRow]
    stale: bool = False


def columns(table: Table, hub: str) -> list[str]:
    """The clusters on which any policy is placed."""
    return sorted(CURRENT.get(table, hub, "cluster") or ())


def rows(table: Table, hub: str, clusters: list[str]) -> Iterator[MatrixRow]:
    for (_, policy_id), matrix in MATRICES.scan(table, hub):
        letters = dict.fromkeys(matrix.compliant, "c")
        letters |= dict.fromkeys(matrix.unknown, "u")
        letters |= dict.fromkeys(matrix.pending, "p")
        letters |= dict.fromkeys(matrix.non_compliant, "n")
        spec = spec_of(table, hub, policy_id)
        yield MatrixRow(
            policy_id=policy_id,
            name=spec.name if spec else None,
            namespace=spec.namespace if spec else None,
            states="".join(map(letters.get, clusters, repeat("-"))),
        )
