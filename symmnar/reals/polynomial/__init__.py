"""Polynomial equations and inequalities over the reals. Nothing here knows about probability."""
