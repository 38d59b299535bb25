"""Reduces policy reports and constraints to one verdict for each policy on the cluster."""
