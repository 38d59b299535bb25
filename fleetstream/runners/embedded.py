"""The embedded runner: the same rules in one process, with no broker and no partitions."""

from collections import deque
from collections.abc import Callable, Iterable, Mapping

from agents import monitoring
from streams.dead_letters import Place
from streams.envelope import Message
from streams.topics import Topic
from tables.machine import Machine
from tables.rules import Rules, check_names
from tables.stores import MemoryStore, Store
from tables.table import Table

__all__ = ["Pipeline"]


class Pipeline:
    """To the views it is a replica that is always ready and owns the only partition."""

    partitions = 1
    is_alive = is_ready = True

    def __init__(
        self, agents: Iterable[Rules], store_of: Callable[[str], Store] = lambda _: MemoryStore()
    ) -> None:
        self.machines: dict[Topic, Machine] = {}
        """The first agent of each topic."""
        self._plugins: dict[Topic, list[Machine]] = {}
        check_names(agents := list(agents))
        for rules in agents:
            is_first = rules.topic not in self.machines
            machine = Machine(rules, Table(store_of(rules.name)), is_first=is_first)
            while machine.outdated:
                machine.migrate_next()
                machine.table.flush()
            if is_first:
                self.machines[rules.topic] = machine
            else:
                self._plugins.setdefault(rules.topic, []).append(machine)

    def feed(self, message: Message, arrived_s: float) -> list[Message]:
        """Follows `message` through every agent, and returns what no agent here reads."""
        outputs = []
        waiting = deque([message])
        while waiting:
            message = waiting.popleft()
            if message.topic not in self.machines:
                outputs.append(message)
                continue
            for machine in (self.machines[message.topic], *self._plugins.get(message.topic, ())):
                waiting += machine.process(message, Place(topic=message.topic.name), arrived_s)
                machine.table.flush()
                monitoring.count_steps(machine)
        monitoring.count_published(outputs)
        return outputs

    def recovered(self, topic: Topic) -> Mapping[int, Table]:
        return {0: self.machines[topic].table}

    def plugin_tables(self, partition: int) -> Mapping[str, Table]:
        return {each.rules.name: each.table for own in self._plugins.values() for each in own}

    def tables(self) -> list[Table]:
        return [*(each.table for each in self.machines.values()), *self.plugin_tables(0).values()]

    def owners(self) -> Mapping[int, str]:
        return {}
