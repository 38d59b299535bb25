"""Parameters that several routes take."""

from typing import Annotated, Literal

from fleetstream.views.query import about

Hub = Annotated[str | None, about("A hub's name.")]
Cluster = Annotated[str | None, about("A cluster's name.")]
PolicyId = Annotated[str | None, about("A policy's id.")]
Namespace = Annotated[str | None, about("A namespace's name.")]
Hostname = Annotated[str | None, about("A node's name.")]
Exact = Annotated[str | None, about("The field of this name, exactly.")]
Stale = Annotated[bool | None, about("Whether the item's hub is inactive.")]
Days = Annotated[int, about("How many of the latest UTC days.", ge=1, le=3660)]
Order = Annotated[
    Literal["key", "worst"],
    about("With `worst`, an item that changes between two pages can be missed or repeated."),
]
ANY_OF = about("Any of these, separated by commas.")
