"""A real etcd and kube-apiserver from conda-forge, with no kubelet and no controllers."""

import secrets
import shutil
import ssl
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any
from urllib.request import HTTPSHandler, ProxyHandler, Request, build_opener

import orjson

from devenv.processes import CACHE, NotInstalled, Process, free_port, is_listening, program
from devenv.workers import write_config

_PREFIX = CACHE / "kubernetes"
_PACKAGES = ("kubernetes-server", "kubernetes-client", "etcd", "kubernetes-helm")
_TOOLS = ("kube-apiserver", "kubectl", "etcd", "helm")


def install() -> None:
    if all((_PREFIX / "bin" / name).exists() for name in _TOOLS):
        return
    channel = ["--override-channels", "-c", "conda-forge"]
    create = ["create", "-q", "-y", "-p", str(_PREFIX), *channel, *_PACKAGES]
    installer = next(filter(None, map(shutil.which, ("micromamba", "mamba", "conda"))), None)
    if installer is None:
        raise NotInstalled(f"kube-apiserver is missing: micromamba {' '.join(create)}")
    print("Fetching Kubernetes from conda-forge...", file=sys.stderr)
    subprocess.run([installer, *create], check=True, stdout=sys.stderr)


def tool(name: str) -> str:
    """The path of `helm`, `kubectl`, `etcdctl` or a server."""
    install()
    return str(_PREFIX / "bin" / name)


class Kubernetes:
    """A running control plane with RBAC. `flags` are added to the API server's."""

    def __init__(self, directory: Path, flags: Sequence[str] = ()) -> None:
        self.directory = directory
        directory.mkdir(parents=True, exist_ok=True)
        self.url = f"https://127.0.0.1:{free_port()}"
        self.etcd_url = f"http://127.0.0.1:{free_port()}"
        self.ca_file = directory / "certs" / "apiserver.crt"
        self.admin_token = secrets.token_hex(16)
        self.kubeconfig = self.kubeconfig_for(self.admin_token)
        """The administrator's."""
        command = [*self._apiserver_command(), *flags]
        self.etcd = Process(self._etcd_command(), directory / "etcd.log")
        self.apiserver = Process(command, directory / "apiserver.log")
        try:
            self._wait()
        except BaseException:
            self.stop()
            raise

    def kubeconfig_for(self, token: str) -> Path:
        return self.kubeconfig_with({"token": token})

    def kubeconfig_with(self, user: dict[str, Any]) -> Path:
        cluster = {"server": self.url, "certificate-authority": str(self.ca_file)}
        content = {
            "apiVersion": "v1",
            "kind": "Config",
            "clusters": [{"name": "local", "cluster": cluster}],
            "users": [{"name": "user", "user": user}],
            "contexts": [{"name": "local", "context": {"cluster": "local", "user": "user"}}],
            "current-context": "local",
        }
        return write_config(self.directory / f"kubeconfig-{secrets.token_hex(4)}", content)

    def request(
        self, method: str, path: str, body: object = None, content_type: str = "application/json"
    ) -> bytes:
        """As the administrator. Raises `urllib.error.HTTPError` for a refusal."""
        headers = {"Authorization": f"Bearer {self.admin_token}", "Content-Type": content_type}
        data = None if body is None else orjson.dumps(body)
        https = HTTPSHandler(context=ssl.create_default_context(cafile=self.ca_file))
        request = Request(self.url + path, data, headers, method=method)
        with build_opener(ProxyHandler({}), https).open(request, timeout=60) as response:
            answer: bytes = response.read()
            return answer

    def stop_apiserver(self) -> None:
        self.apiserver.kill()

    def start_apiserver(self) -> None:
        """It forgets its history, so that watches from before the last write get 410 Gone."""
        self.apiserver.start()
        self._wait()

    def restart_apiserver(self) -> None:
        self.stop_apiserver()
        self.start_apiserver()

    def stop(self) -> None:
        self.apiserver.kill()
        self.etcd.kill()

    def _wait(self) -> None:
        self.apiserver.wait_until(self._is_ready, "the API server to be ready", timeout_s=180)

    def _is_ready(self) -> bool:
        try:
            return is_listening(_port(self.url)) and bool(self.request("GET", "/readyz"))
        except OSError:
            return False

    def _etcd_command(self) -> list[str]:
        return [
            tool("etcd"),
            f"--data-dir={self.directory / 'etcd'}",
            f"--listen-client-urls={self.etcd_url}",
            f"--advertise-client-urls={self.etcd_url}",
            f"--listen-peer-urls=http://127.0.0.1:{free_port()}",
            # Without it a quiet watch gets no bookmarks.
            "--experimental-watch-progress-notify-interval=1s",
        ]

    def _apiserver_command(self) -> list[str]:
        key, tokens = self.directory / "service-accounts.key", self.directory / "tokens.csv"
        openssl = program("openssl", "apt-get install openssl")
        subprocess.run([openssl, "genrsa", "-out", key, "2048"], check=True, capture_output=True)
        tokens.write_text(f"{self.admin_token},admin,1,system:masters\n")
        return [
            tool("kube-apiserver"),
            f"--etcd-servers={self.etcd_url}",
            f"--cert-dir={self.ca_file.parent}",
            "--bind-address=127.0.0.1",
            "--advertise-address=127.0.0.1",
            f"--secure-port={_port(self.url)}",
            "--endpoint-reconciler-type=none",
            f"--token-auth-file={tokens}",
            "--authorization-mode=RBAC",
            "--service-cluster-ip-range=10.96.0.0/16",
            "--service-account-issuer=https://kubernetes.default.svc",
            f"--service-account-key-file={key}",
            f"--service-account-signing-key-file={key}",
            # No controller is there to create each namespace's default account.
            "--disable-admission-plugins=ServiceAccount",
            # It needs a newer etcd than conda-forge has.
            "--feature-gates=WatchList=false",
            "--shutdown-watch-termination-grace-period=1s",
        ]


def _port(url: str) -> int:
    return int(url.rpartition(":")[2])
