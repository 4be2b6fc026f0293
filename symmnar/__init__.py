"""A derivation checker for probability and missing-data theory."""
