"""The numeric route: values from the stated factors by summation and quadrature, sharing nothing with the exact one."""

from symmnar.routes.numeric.route import Estimate, evaluate

__all__ = ["Estimate", "evaluate"]
