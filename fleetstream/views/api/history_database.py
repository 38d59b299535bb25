"""How a view reaches the history database, without ever making the event loop wait for it."""

import asyncio
import logging
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future
from typing import TYPE_CHECKING, Any, ClassVar, TypeVar

from fleetstream.history.settings import HistorySettings
from fleetstream.views.problems import Incomplete, Refusal
from fleetstream.views.query import Query
from streams.errors import Unavailable

if TYPE_CHECKING:
    from sqlalchemy import Connection

log = logging.getLogger(__name__)

T = TypeVar("T")

# Each holds a thread and a connection. Further requests wait for a turn, within their time limit.
MAX_READS = 4


class HistoryOff(Refusal):
    """No history is kept. The answer says how to turn it on."""

    status = 501


class HistoryDatabase:
    """Raises `BadSetting` for a URL that it cannot use, but connects only when it is asked."""

    def __init__(self, url: str) -> None:
        # SQLAlchemy is loaded only where there is a history.
        from fleetstream.history.reading.reader import Reader

        self._reader = Reader(url)
        self._turns = asyncio.Semaphore(MAX_READS)

    async def read(self, work: Callable[["Connection"], T], limit_s: float) -> T:
        """Calls `work` in a thread. Raises `Incomplete` if the database is down or slow."""
        deadline_s = time.monotonic() + limit_s
        try:
            async with asyncio.timeout(limit_s):
                await self._turns.acquire()
                reading = _in_thread(lambda: self._reader.read(work, deadline_s))
                # The turn ends with the thread, which a frozen server can hold past the request.
                reading.add_done_callback(self._end_turn)
                return await asyncio.shield(reading)
        except (TimeoutError, Unavailable) as error:
            cause = str(error)
            if isinstance(error, TimeoutError) or time.monotonic() >= deadline_s:
                cause = (
                    f"the history database {self._reader.database.name} did not answer within "
                    f"{limit_s:g} s; ask again later, or for a shorter period"
                )
            log.warning("A request for history failed: %s", cause)
            raise Incomplete(cause) from None

    async def close(self) -> None:
        """A read that is under way is not waited for."""
        self._reader.database.close()

    def _end_turn(self, reading: asyncio.Future[Any]) -> None:
        self._turns.release()
        reading.exception()  # Or asyncio would log one that came too late for its request.


def open_history(settings: HistorySettings | None) -> HistoryDatabase | None:
    url = settings and settings.find_url()
    return HistoryDatabase(url) if url else None


class HistoryQuery(Query):
    """A question that the database answers whole, so no partition and no peer has a part in it."""

    time_limit_s: ClassVar[float] = 10

    def find(self, connection: "Connection") -> object:
        """The answer. This is called in a thread."""
        raise NotImplementedError

    async def answer(self, database: HistoryDatabase | None) -> object:
        if database is None:
            raise HistoryOff(
                "history is off: set `history.url` to the database that `fleetstream sink sql` "
                "writes, or give `fleetstream run` a `--data-dir`"
            )
        return await database.read(self.find, self.time_limit_s)


def _in_thread(work: Callable[[], T]) -> asyncio.Future[T]:
    """Not an executor's thread: a process waits for those before it exits, and the loop's own
    executor also looks up Kafka's addresses."""
    result: Future[T] = Future()

    def run() -> None:
        try:
            result.set_result(work())
        except Exception as error:
            result.set_exception(error)

    threading.Thread(target=run, name="history", daemon=True).start()
    return asyncio.wrap_future(result)
