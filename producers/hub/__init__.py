"""The hub agent: an Open Cluster Management hub's objects in, Global Hub's events out."""
