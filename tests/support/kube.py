"""Objects on a real API server."""

import uuid
from urllib.error import HTTPError

import orjson

from devenv.kubernetes import Kubernetes
from devenv.processes import wait_for
from producers.kube.discovery import Resource
from producers.settings import KubernetesSettings

RBAC = "rbac.authorization.k8s.io"


def unique(prefix):
    return f"{prefix}-{uuid.uuid4().hex[:8]}"


def manifest(api_version, kind, name, namespace=None, **fields):
    metadata = {"name": name} | ({"namespace": namespace} if namespace else {})
    return {"apiVersion": api_version, "kind": kind, "metadata": metadata, **fields}


def pod(name, namespace, **container):
    containers = [{"name": "app", "image": "app:1", **container}]
    return manifest("v1", "Pod", name, namespace, spec={"containers": containers})


def crash_loop_status(restarts=3):
    container = {
        "name": "app",
        "image": "app:1",
        "imageID": "",
        "ready": False,
        "restartCount": restarts,
        "state": {"waiting": {"reason": "CrashLoopBackOff"}},
        "lastState": {"terminated": {"exitCode": 1, "reason": "Error"}},
    }
    return {"phase": "Running", "containerStatuses": [container]}


class Cluster(Kubernetes):
    """Methods take an object with `apiVersion`, `kind` and its name, and return the server's."""

    @property
    def settings(self):
        return KubernetesSettings(kubeconfig=str(self.kubeconfig))

    def create(self, obj):
        return self._call("POST", self._collection(obj), obj)

    def get(self, obj):
        return self._call("GET", self._path(obj))

    def patch(self, obj, changes, subresource=""):
        path = f"{self._path(obj)}/{subresource}".rstrip("/")
        return self._call("PATCH", path, changes, "application/merge-patch+json")

    def patch_status(self, obj, status):
        return self.patch(obj, {"status": status}, "status")

    def delete(self, obj):
        return self._call("DELETE", f"{self._path(obj)}?gracePeriodSeconds=0")

    def new_namespace(self):
        return self.create(manifest("v1", "Namespace", unique("test")))["metadata"]["name"]

    def token(self, account, namespace):
        """A token of an existing ServiceAccount."""
        path = f"/api/v1/namespaces/{namespace}/serviceaccounts/{account}/token"
        return self._call("POST", path, {"spec": {}})["status"]["token"]

    def new_account(self, namespace):
        """The name of a new ServiceAccount that is allowed nothing."""
        account = manifest("v1", "ServiceAccount", unique("account"), namespace)
        return self.create(account)["metadata"]["name"]

    def allow(self, account, namespace, resources, verbs=("list", "watch"), groups=("*",)):
        """Across the cluster, for the ServiceAccount in `namespace`."""
        name = unique("role")
        rules = [{"apiGroups": groups, "resources": resources, "verbs": verbs}]
        self.create(manifest(f"{RBAC}/v1", "ClusterRole", name, rules=rules))
        binding = {
            "roleRef": {"apiGroup": RBAC, "kind": "ClusterRole", "name": name},
            "subjects": [{"kind": "ServiceAccount", "name": account, "namespace": namespace}],
        }
        self.create(manifest(f"{RBAC}/v1", "ClusterRoleBinding", name, **binding))

    def define(self, api_version, kind, plural, scope="Namespaced"):
        """A custom resource that takes any fields and has a status subresource."""
        group, version = api_version.split("/")
        schema = {"type": "object", "x-kubernetes-preserve-unknown-fields": True}
        served = {"name": version, "served": True, "storage": True}
        served |= {"schema": {"openAPIV3Schema": schema}, "subresources": {"status": {}}}
        names = {"kind": kind, "plural": plural}
        spec = {"group": group, "scope": scope, "names": names, "versions": [served]}
        crd = ("apiextensions.k8s.io/v1", "CustomResourceDefinition", f"{plural}.{group}")
        created = self.create(manifest(*crd, spec=spec))
        wait_for(lambda: self._resource(api_version, kind), f"{kind} to be served")
        return created

    def _call(self, method, path, *body):
        try:
            return orjson.loads(self.request(method, path, *body))
        except HTTPError as error:
            error.add_note(error.read().decode())
            raise

    def _resource(self, api_version, kind):
        try:
            served = self._call("GET", "/api/v1" if api_version == "v1" else f"/apis/{api_version}")
        except HTTPError:
            return None
        for entry in served["resources"]:
            if entry["kind"] == kind and "/" not in entry["name"]:
                return Resource(api_version, kind, entry["name"], entry["namespaced"])
        return None

    def _collection(self, obj):
        resource = self._resource(obj["apiVersion"], obj["kind"])
        return resource.path(obj["metadata"].get("namespace", "default"))

    def _path(self, obj):
        return f"{self._collection(obj)}/{obj['metadata']['name']}"
