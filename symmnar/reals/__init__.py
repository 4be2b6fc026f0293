"""The valid values of a model's parameters: points among them, and proofs about all of them."""

from symmnar.reals.region import Decision, ExactPoint, Region, shared_region

__all__ = ["Decision", "ExactPoint", "Region", "shared_region"]
