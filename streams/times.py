"""Records carry RFC 3339 times; rules count in seconds since the epoch."""

from datetime import UTC, datetime
from typing import Annotated

import msgspec

MINUTE_S = 60
HOUR_S = 60 * MINUTE_S
DAY_S = 24 * HOUR_S

# A time without an offset is refused: read as local time, it would differ between workers.
Time = Annotated[datetime, msgspec.Meta(tz=True)]


def moment(time_s: float) -> datetime:
    return datetime.fromtimestamp(time_s, UTC)


def format_time(time_s: float) -> str:
    text: str = msgspec.to_builtins(moment(time_s))
    return text


def parse_time(text: str) -> float:
    """Raises `msgspec.ValidationError` unless `text` is RFC 3339 with an offset."""
    time: datetime = msgspec.convert(text, Time)
    return time.timestamp()
