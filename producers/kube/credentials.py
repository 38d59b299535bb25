"""Where the API server is and who we are to it: a kubeconfig, or the pod's service account."""

import asyncio
import logging
import os
import ssl
from pathlib import Path
from typing import NamedTuple

import yaml
from kubernetes_asyncio.client import ApiClient, Configuration
from kubernetes_asyncio.config import ConfigException, load_incluster_config, load_kube_config

from producers.settings import KubernetesSettings
from streams.errors import BadSetting

# An exec plugin may wait for someone to sign in with a browser.
_LOGIN_TIMEOUT_S = 120

# It logs each error before raising it, in words that can quote the kubeconfig's credentials.
logging.getLogger(load_kube_config.__module__).setLevel(logging.CRITICAL)


class Credentials(NamedTuple):
    configuration: Configuration
    settings: KubernetesSettings
    """Loads these credentials again, even if the kubeconfig's current context has changed."""
    certificate: bytes | None = None

    def new_client(self) -> ApiClient:
        # Every watch holds a connection, so with a limit some would wait for ever.
        self.configuration.connection_pool_maxsize = 0
        try:
            client = ApiClient(self.configuration)
        except (ssl.SSLError, OSError) as error:
            raise BadSetting(f"cannot load the cluster's certificates: {error}") from None
        client.user_agent = "fleetstream"
        return client


async def load_credentials(settings: KubernetesSettings) -> Credentials:
    """Reads the files, and runs any exec plugin, afresh. Raises `BadSetting`."""
    files = settings.kubeconfig or os.environ.get("KUBECONFIG") or "~/.kube/config"
    if _any_exists(files):
        return await _from_kubeconfig(files, settings.context)
    if settings.kubeconfig or settings.context or "KUBERNETES_SERVICE_HOST" not in os.environ:
        raise BadSetting(f"there is no kubeconfig at {files}: give --kubeconfig FILE")
    configuration = Configuration()
    try:
        # From here on the library reads the rotating token again each minute.
        load_incluster_config(configuration)
    except (ConfigException, OSError) as error:
        raise BadSetting(f"cannot use the pod's service account: {error}") from None
    return Credentials(configuration, settings)


async def _from_kubeconfig(files: str, context: str | None) -> Credentials:
    configuration = Configuration()
    try:
        async with asyncio.timeout(_LOGIN_TIMEOUT_S):
            loader = await load_kube_config(files, context, configuration)
    except Exception as error:  # The library lets through whatever a malformed file causes.
        raise BadSetting(f"cannot use the kubeconfig {files}: {_cause(error)}") from None
    chosen = loader.current_context or {}
    settings = KubernetesSettings(kubeconfig=files, context=chosen["name"])
    return Credentials(configuration, settings, _certificate(configuration))


def _cause(error: Exception) -> str:
    match error:
        case TimeoutError():
            return f"signing in took more than {_LOGIN_TIMEOUT_S} s"
        case ConfigException() | OSError():
            # The library's path to a key spells out whole entries, tokens included.
            return str(error).partition("{")[0]
        case yaml.MarkedYAMLError(problem_mark=yaml.Mark(line=line)):
            # Not the error's own text, which quotes the line.
            return f"line {line + 1} is not YAML"
    return f"it is malformed ({type(error).__name__})"


def _any_exists(files: str) -> bool:
    return any(Path(file).expanduser().exists() for file in files.split(os.pathsep) if file)


def _certificate(configuration: Configuration) -> bytes | None:
    return Path(configuration.cert_file).read_bytes() if configuration.cert_file else None
