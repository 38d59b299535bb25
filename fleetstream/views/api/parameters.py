"""Parameters that several routes take."""

from collections.abc import Mapping
from typing import Annotated, Literal

from fleetstream.views.problems import BadParameter
from fleetstream.views.query import about
from streams.findings import SEVERITIES

Hub = Annotated[str | None, about("A hub's name.")]
Cluster = Annotated[str | None, about("A cluster's name.")]
PolicyId = Annotated[str | None, about("A policy's id.")]
Policy = Annotated[
    str | None,
    about("Every policy with this `NAME`, `NAMESPACE/NAME` or `NAMESPACE.NAME`."),
]
Namespace = Annotated[str | None, about("A namespace's name.")]
Hostname = Annotated[str | None, about("A node's name.")]
Exact = Annotated[str | None, about("The field of this name, exactly.")]
Stale = Annotated[bool | None, about("Whether the item's hub is inactive.")]
Days = Annotated[int, about("How many of the latest UTC days.", ge=1, le=3660)]
Order = Annotated[
    Literal["key", "worst"],
    about("With `worst`, an item that changes between two pages can be missed or repeated."),
]
Search = Annotated[str | None, about("Words, each of which must be part of a name or a text.")]
ANY_OF = about("Any of these, separated by commas.")
Labels = Annotated[list[str] | None, about("All of these, each `KEY=VALUE`, separated by commas.")]
SEVERITY_RANKS = {name: str(rank) for rank, name in enumerate(reversed(SEVERITIES))}


def check_labels(wanted: list[str] | None) -> None:
    if not all(all(each.partition("=")) for each in wanted or ()):
        raise BadParameter("label", "must be KEY=VALUE, or several with commas between them")


def has_labels(wanted: list[str] | None, labels: Mapping[str, str]) -> bool:
    pairs = (each.partition("=") for each in wanted or ())
    return all(labels.get(key) == value for key, _, value in pairs)
