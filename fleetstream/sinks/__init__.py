"""Deliver output topics to other systems."""
