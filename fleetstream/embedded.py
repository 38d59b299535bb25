"""The embedded runner: the same rules in one process, with no broker and no partitions."""

from collections import deque
from collections.abc import Iterable

from streams.dead_letters import Place
from streams.envelope import Message
from tables.machine import Machine
from tables.rules import Rules
from tables.table import MemoryStore, Table


class Pipeline:
    def __init__(self, agents: Iterable[Rules]) -> None:
        self.machines = {rules.topic: Machine(rules, Table(MemoryStore())) for rules in agents}

    def feed(self, message: Message, arrived_s: float) -> list[Message]:
        """Follows `message` through every agent, and returns what no agent here reads."""
        outputs = []
        waiting = deque([message])
        while waiting:
            message = waiting.popleft()
            if machine := self.machines.get(message.topic):
                waiting += machine.process(message, Place(topic=message.topic.name), arrived_s)
                machine.table.flush()
            else:
                outputs.append(message)
        return outputs
