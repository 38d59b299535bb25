"""Faust web views: the API, the probes and the console."""
