"""What the lists of the history share: a period, and pages."""

import math
import re
from collections.abc import Sequence
from typing import Annotated, ClassVar

import msgspec

from fleetstream.history.reading.questions import Found, Period, Place
from fleetstream.views.api.history_database import HistoryQuery
from fleetstream.views.listing import MAX_PAGE_BYTES, Listing, Page, Stretch
from fleetstream.views.problems import BadParameter
from fleetstream.views.query import Partition, about
from streams.records import encode
from streams.times import LATEST_S, parse_time

_FORMS = "a time with its offset, such as 2026-09-01T14:00:00Z, or a UTC day such as 2026-09-01"
At = Annotated[str | None, about(f"What held in this second: {_FORMS}.")]
_DAY = re.compile(r"\d{4}-\d\d-\d\d")
# A `+` that was not escaped in the URL arrives as a space.
_LOST_PLUS = re.compile(r" (?=\d\d:\d\d$)")
_SECONDS = re.compile(r"-?[0-9]{1,12}")


class HistoryListing(Listing, HistoryQuery, kw_only=True):
    since: Annotated[str | None, about(f"The period's start: {_FORMS}.")] = None
    until: Annotated[str | None, about("The first moment after the period, in such a form.")] = None

    place_types: ClassVar[tuple[type, ...]]
    """Of the values that order the list."""

    def check(self) -> None:
        """A bad time or cursor is refused whatever the state of the database."""
        period, _ = self.period, self.place
        if period.since_s >= period.until_s:
            raise BadParameter("until", "must be later than `since`")

    @property
    def period(self) -> Period:
        """All time, unless it is bounded."""
        at: str | None = getattr(self, "at", None)
        if at is None:
            since_s = 0 if self.since is None else _time_s("since", self.since)
            until_s = LATEST_S + 1 if self.until is None else _time_s("until", self.until)
            return Period(math.floor(since_s), math.ceil(until_s))
        if (self.since, self.until) != (None, None):
            raise BadParameter("at", "cannot be given with `since` or `until`")
        at_s = math.floor(_time_s("at", at))
        return Period(at_s, at_s + 1)

    @property
    def place(self) -> Place | None:
        """The cursor's."""
        if (key := self.after) is None:
            return None
        typed = list(zip(self.place_types, key, strict=False))
        is_sound = all(kind is str or _SECONDS.fullmatch(text) for kind, text in typed)
        if len(key) != len(self.place_types) or not is_sound:
            raise BadParameter("cursor", "is not one that this list gave")
        return tuple(kind(text) for kind, text in typed)

    def page(self, found: Found) -> Page[msgspec.Raw]:
        """`found` has more than `limit` items, unless there are no more or it says so."""
        items: list[msgspec.Raw] = []
        reached, size = found.reached, 0
        for _, item in found.items:
            if len(items) == self.limit or size > MAX_PAGE_BYTES:
                reached = found.items[len(items) - 1][0]
                break
            items.append(msgspec.Raw(encode(item)))
            size += len(items[-1])
        end = Stretch([], reached and tuple(map(str, reached)))
        return Page(items, self.combine([end]).next)

    async def read(self, partitions: Sequence[Partition]) -> Stretch:
        """No replica has a part."""
        return Stretch([])


def _time_s(name: str, text: str) -> float:
    try:
        return parse_time(
            f"{text}T00:00:00Z" if _DAY.fullmatch(text) else _LOST_PLUS.sub("+", text)
        )
    except ValueError:
        raise BadParameter(name, f"must be {_FORMS}, from 1970 to 8999") from None
