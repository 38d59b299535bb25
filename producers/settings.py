"""How producers reach a cluster, its kubelets and its hub."""

from streams.settings import Settings


class KubernetesSettings(Settings, frozen=True):
    kubeconfig: str | None = None
    """A kubeconfig file; by default the usual one, or inside a pod its service account."""
    context: str | None = None
    """A context of the kubeconfig; by default its current one."""


class KubeletSettings(Settings, frozen=True):
    node: str | None = None
    """The one node to poll."""


class HubSettings(Settings, frozen=True):
    name: str | None = None
    """The hub's name, which is the `source` of its events."""
