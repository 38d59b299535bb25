"""Recordings: files of what producers publish, written by `--record` and read by `replay`."""
