"""Events that arrived before the policy or cluster they are about, since each has its own watch."""

from collections import deque
from typing import Generic, TypeVar

from streams.times import HOUR_S

E = TypeVar("E")

# What waits longer, or behind more, is about something that was deleted or will never exist.
MAX_WAIT_S = HOUR_S
MAX_WAITING = 10_000


class WaitingRoom(Generic[E]):
    def __init__(self) -> None:
        self._waiting: deque[tuple[str, float, E]] = deque(maxlen=MAX_WAITING)

    def add(self, awaited: str, event: E, now_s: float) -> None:
        self._waiting.append((awaited, now_s, event))

    def release(self, arrived: str, now_s: float) -> list[E]:
        while self._waiting and self._waiting[0][1] < now_s - MAX_WAIT_S:
            self._waiting.popleft()
        released = [event for awaited, _, event in self._waiting if awaited == arrived]
        if released:
            others = (entry for entry in self._waiting if entry[0] != arrived)
            self._waiting = deque(others, maxlen=MAX_WAITING)
        return released
