"""The sessions that were ended early. Replicas hold them in memory, and tell each other."""

import asyncio
import time
from collections.abc import Awaitable, Callable
from contextlib import suppress

import msgspec

from fleetstream.views.problems import Incomplete
from streams.records import decode, encode
from streams.times import HOUR_S

PEER_PATH = "/peer/v1/sign-outs"
# A long shift.
SESSION_S = 12 * HOUR_S
# For a replica that was not told, having no partition or being cut off.
EXCHANGE_S = 5

# Posts to every other replica. Returns the answers, and why there is none from the rest.
TellPeers = Callable[[str, bytes], Awaitable[tuple[list[bytes], list[str]]]]


class Known(msgspec.Struct):
    """A session goes by the second in which it would end."""

    since_s: int
    """Of a session that began earlier, nobody can say that it was not ended."""
    ended: set[int] = set()


class SignOuts:
    def __init__(self, tell_peers: TellPeers) -> None:
        self.known = Known(int(time.time()))
        self._tell_peers = tell_peers

    async def keep_exchanging(self) -> None:
        while True:
            await asyncio.sleep(EXCHANGE_S)
            with suppress(Incomplete):
                await self._exchange()

    async def new_session(self) -> int:
        with suppress(Incomplete):
            await self._exchange()
        end_s = max(int(time.time()), self.known.since_s) + SESSION_S
        while end_s in self.known.ended:
            end_s += 1
        return end_s

    async def is_open(self, end_s: int) -> bool:
        """Raises `Incomplete` if only a replica that cannot be asked now might know."""
        if end_s - SESSION_S < self.known.since_s:
            failures = await self._exchange()
            if failures and end_s - SESSION_S < self.known.since_s:
                raise Incomplete(f"the session cannot be checked: {failures[0]}")
        return end_s - SESSION_S >= self.known.since_s and end_s not in self.known.ended

    async def end(self, end_s: int) -> None:
        """Raises `Incomplete` unless every replica has heard."""
        self.known.ended.add(end_s)
        if failures := await self._exchange():
            raise Incomplete(failures[0])

    def learn(self, told: bytes) -> None:
        theirs, now_s = decode(told, Known), time.time()
        ended = {end_s for end_s in self.known.ended | theirs.ended if end_s >= now_s}
        self.known = Known(min(self.known.since_s, theirs.since_s), ended)

    async def _exchange(self) -> list[str]:
        answers, failures = await self._tell_peers(PEER_PATH, encode(self.known))
        for answer in answers:
            self.learn(answer)
        return failures
