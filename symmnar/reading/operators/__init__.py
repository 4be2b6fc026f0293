"""Sums, integrals and means of what is unknown, as short weighted sums. What follows from linearity holds of those."""

from symmnar.reading.operators.instances import finite_instances, rearranged

__all__ = ["finite_instances", "rearranged"]
