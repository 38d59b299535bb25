"""Starting and stopping local servers."""

import shutil
import signal
import socket
import subprocess
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import TypeVar

T = TypeVar("T")

ROOT = Path(__file__).parent.parent
CACHE = ROOT / ".cache"
# Below the range from which the kernel serves whoever asks for any port.
_ports = iter(range(20_000, 32_000))
_claims: list[ExitStack] = []


class NotInstalled(Exception):
    """A server cannot be had. The message is the command that would install it."""


def program(name: str, install: str) -> str:
    if found := shutil.which(name):
        return found
    raise NotInstalled(f"{name} is missing: {install}")


def free_port() -> int:
    """Stays free while its server starts or restarts: this process goes on holding the UDP port
    of the same number, which keeps other processes' calls off it."""
    for port in _ports:
        with suppress(OSError), ExitStack() as claim:
            claim.enter_context(socket.socket(type=socket.SOCK_DGRAM)).bind(("127.0.0.1", port))
            socket.create_server(("127.0.0.1", port)).close()
            _claims.append(claim.pop_all())
            return port
    raise OSError("no port is free")


def is_listening(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def wait_for(condition: Callable[[], T | None], what: str, timeout_s: float = 90) -> T:
    """Polls until `condition` returns something true, and returns that."""
    deadline_s = time.monotonic() + timeout_s
    while not (result := condition()):
        if time.monotonic() > deadline_s:
            raise TimeoutError(f"waited {timeout_s} s for {what}")
        time.sleep(0.1)
    return result


class Process:
    """A child in a session of its own, with its output in a log file. It can be started again."""

    def __init__(
        self, command: Sequence[str | Path], log: Path, env: Mapping[str, str] | None = None
    ) -> None:
        self.command = command
        self.log = log
        self._env = env
        self.start()

    def start(self) -> None:
        self.log.parent.mkdir(parents=True, exist_ok=True)
        with self.log.open("ab") as output:
            self.child = subprocess.Popen(
                self.command,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
                env=self._env,
                start_new_session=True,
            )

    @property
    def is_running(self) -> bool:
        return self.child.poll() is None

    def wait_until(self, condition: Callable[[], T | None], what: str, timeout_s: float = 90) -> T:
        """As `wait_for`, but gives up at once if the process ends, and shows its log."""

        def while_running() -> T | None:
            if not self.is_running:
                raise ChildProcessError(f"ended before {what}:\n{self.log.read_text()[-4000:]}")
            return condition()

        return wait_for(while_running, f"{what} (see {self.log})", timeout_s)

    def stop(self, how: signal.Signals = signal.SIGTERM, timeout_s: float = 30) -> int:
        """Returns the exit status. A process that outstays `timeout_s` is killed."""
        self.child.send_signal(how)
        try:
            return self.child.wait(timeout_s)
        except subprocess.TimeoutExpired:
            self.child.kill()
            return self.child.wait()

    def kill(self) -> None:
        self.stop(signal.SIGKILL)
