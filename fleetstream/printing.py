"""Outputs on standard output, one structured CloudEvent a line."""

import sys

from streams.envelope import Message, read_event


def print_event(message: Message) -> None:
    if message.value is not None:
        sys.stdout.buffer.write(read_event(message).to_json() + b"\n")
