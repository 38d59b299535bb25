"""Records carry RFC 3339 times; rules count in seconds since the epoch."""

from datetime import UTC, datetime
from typing import Annotated

import msgspec

MINUTE_S = 60
HOUR_S = 60 * MINUTE_S
DAY_S = 24 * HOUR_S
_LATEST_S = datetime(9000, 1, 1, tzinfo=UTC).timestamp()

# A time without an offset is refused: read as local time, it would differ between workers.
Time = Annotated[datetime, msgspec.Meta(tz=True)]


def moment(time_s: float) -> datetime:
    return datetime.fromtimestamp(time_s, UTC)


def format_time(time_s: float) -> str:
    text: str = msgspec.to_builtins(moment(time_s))
    return text


def seconds_of(time: datetime) -> float:
    """Raises `ValueError` near the ends of the calendar, where time-outs could not be dated."""
    time_s = time.timestamp()
    if not 0 <= time_s <= _LATEST_S:
        raise ValueError("it is before 1970 or after the year 9000")
    return time_s


def parse_time(text: str) -> float:
    """Raises `ValueError` unless `text` is RFC 3339 with an offset."""
    return seconds_of(msgspec.convert(text, Time))
