"""Informer events become changes and findings."""
