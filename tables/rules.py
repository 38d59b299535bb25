"""What an agent must define. Both runners host the same rules."""

from abc import ABC, abstractmethod
from typing import ClassVar

from streams.envelope import Event
from streams.topics import Topic
from tables.shelf import Key
from tables.step import Step


class Rules(ABC):
    """Pure steps over one topic and one table: no I/O, no clock, and no memory but the step's.

    The same log must give the same outputs in the same order, in any process. To refuse a
    record, raise `BadInput`; after any exception the state is as it was.
    """

    name: ClassVar[str]
    topic: ClassVar[Topic]
    feeds: ClassVar[tuple[Topic, ...]] = ()
    """Topics whose agents learn of a recording's end from this one, after its last records."""
    guest_types: ClassVar[frozenset[str]] = frozenset()
    """Event types dated by some other source's clock. They don't move this one's."""

    @abstractmethod
    def apply(self, step: Step, event: Event) -> None:
        """A record arrived. It comes before the alarms it made due, so it can still move them."""

    @abstractmethod
    def alarm(self, step: Step, name: Key) -> None:
        """An alarm is due, and has been removed. Each rings in a step of its own, in time order."""

    def end(self, step: Step) -> None:  # noqa: B027 (most rules have nothing to close)
        """The source's recording is over. It may be called again if more records follow."""
