"""How fast the API server is asked, and how long a retry waits."""

import asyncio
import random
import time
from collections.abc import Callable

# The defaults of client-go's work queue.
REQUESTS_PER_S = 10
BURST = 100
FIRST_DELAY_S = 0.005
MAX_DELAY_S = 1000


class TokenBucket:
    def __init__(self, clock: Callable[[], float] = time.monotonic) -> None:
        self._clock = clock
        self._tokens = float(BURST)
        self._counted_s = clock()

    def reserve(self) -> float:
        """Takes a token, on credit if need be, and returns the seconds until it may be used."""
        now_s = self._clock()
        earned = (now_s - self._counted_s) * REQUESTS_PER_S
        self._tokens = min(BURST, self._tokens + earned) - 1
        self._counted_s = now_s
        return max(0, -self._tokens / REQUESTS_PER_S)

    async def take(self) -> None:
        await asyncio.sleep(self.reserve())


class Backoff:
    """Delays that double, each with jitter so that clients that failed together drift apart."""

    def __init__(self, max_delay_s: float = MAX_DELAY_S) -> None:
        self._max_delay_s = max_delay_s
        self._delay_s = FIRST_DELAY_S

    def next_delay_s(self, retry_after_s: float = 0) -> float:
        """At least the server's `retry_after_s`, unless that is past the longest delay."""
        delay_s = max(self._delay_s * random.uniform(1, 1.5), retry_after_s)
        self._delay_s = min(2 * self._delay_s, self._max_delay_s * 2 / 3)
        return min(delay_s, self._max_delay_s)

    async def wait(self, retry_after_s: float = 0) -> None:
        await asyncio.sleep(self.next_delay_s(retry_after_s))

    def reset(self) -> None:
        self._delay_s = FIRST_DELAY_S
