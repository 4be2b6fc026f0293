"""Statements to a validated, immutable description."""
