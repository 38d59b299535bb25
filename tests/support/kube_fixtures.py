"""Fixtures for a real Kubernetes API server."""
