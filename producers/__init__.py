"""What reads the outside: informers, the kubelet poller, the hub agent and recordings."""
