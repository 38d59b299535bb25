"""InfluxDB 1.x, as Debian packages it."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any
from urllib.parse import urlencode
from urllib.request import ProxyHandler, build_opener

import orjson

from devenv.processes import Process, free_port, program
from devenv.workers import http_get

DATABASE = "fleetstream"


class Influxdb:
    """A running server, with no database yet. `env` adds `INFLUXDB_*` settings."""

    def __init__(self, directory: Path, env: Mapping[str, str] = {}) -> None:
        command = [program("influxd", "apt-get install influxdb"), "run", "-config", os.devnull]
        address = f"127.0.0.1:{free_port()}"
        self.url = f"http://{address}"
        settings = {
            # Debian renames the switch, and turns it round.
            "INFLUXDB_REPORTING_DISABLED": "true",
            "INFLUXDB_REPORTING_ENABLED": "false",
            "INFLUXDB_BIND_ADDRESS": f"127.0.0.1:{free_port()}",
            "INFLUXDB_HTTP_BIND_ADDRESS": address,
            "INFLUXDB_HTTP_LOG_ENABLED": "false",
            "INFLUXDB_MONITOR_STORE_ENABLED": "false",
            "INFLUXDB_META_DIR": str(directory / "meta"),
            "INFLUXDB_DATA_DIR": str(directory / "data"),
            "INFLUXDB_DATA_WAL_DIR": str(directory / "wal"),
        }
        self.process = Process(command, directory / "influxdb.log", settings | dict(env))
        self._wait()

    def start(self) -> None:
        """Starts a stopped server again, with its data."""
        self.process.start()
        self._wait()

    def query(self, statement: str, **parameters: str) -> list[dict[str, Any]]:
        """Each row with its tags and, as `measurement`, its series' name. Times are in ms."""
        url = f"{self.url}/query?{urlencode({'db': DATABASE, 'epoch': 'ms'} | parameters)}"
        form = urlencode({"q": statement}).encode()
        with build_opener(ProxyHandler({})).open(url, form, timeout=60) as response:
            (result,) = orjson.loads(response.read())["results"]
        if "error" in result:
            raise ValueError(f"{statement}: {result['error']}")
        return [
            {"measurement": series.get("name")}
            | series.get("tags", {})
            | dict(zip(series["columns"], row, strict=True))
            for series in result.get("series", [])
            for row in series.get("values", [])
        ]

    def _wait(self) -> None:
        self.process.wait_until(lambda: http_get(f"{self.url}/ping") is not None, "InfluxDB")
