"""The kubelet poller."""
