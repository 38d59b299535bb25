"""Publishes what happens to a cluster's objects."""
