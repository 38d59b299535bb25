"""Faust workers as local processes."""

import re
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, Self
from urllib.request import ProxyHandler, Request, build_opener

import msgspec

from devenv.processes import Process, free_port

FLEETSTREAM = (sys.executable, "-m", "fleetstream")


def write_config(file: Path, config: Mapping[str, Any]) -> Path:
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_bytes(msgspec.yaml.encode(config))
    return file


def http_get(url: str, **headers: str) -> bytes | None:
    """The body of a successful answer from a local server, or None."""
    request = Request(url, headers=headers)
    try:
        with build_opener(ProxyHandler({})).open(request, timeout=10) as response:
            body: bytes = response.read()
            return body
    except OSError:
        return None


class Worker(Process):
    def __init__(
        self,
        directory: Path,
        config: Mapping[str, Any],
        *,
        port: int | None = None,
        launcher: Sequence[str] = FLEETSTREAM,
        env: Mapping[str, str] | None = None,
    ) -> None:
        self.port = port = port or free_port()
        self.url = f"http://127.0.0.1:{port}"
        self.data_dir = directory / "data"
        file = write_config(directory / "config.yaml", config)
        flags = ["--config", str(file), "--port", str(port), "--data-dir", str(self.data_dir)]
        super().__init__([*launcher, "worker", *flags], directory / "worker.log", env)

    @property
    def is_ready(self) -> bool:
        return http_get(f"{self.url}/readyz") is not None

    @property
    def partitions(self) -> list[int]:
        """Those it was last assigned, according to its log."""
        assignments = re.findall(r"Assigned partitions \[(.*)\]", self.log.read_text())
        return [int(number) for number in re.findall(r"\d+", "".join(assignments[-1:]))]

    def ready(self) -> Self:
        self.wait_until(lambda: self.is_ready, "the worker to be ready")
        return self
