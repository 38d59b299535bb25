"""Answers questions from the history database. Nothing here writes to it."""
