"""The second solver, z3, which must agree before a set of values is called empty.

It is given the conditions as they were stated, and uses none of the solving, factoring or elimination of `reals`.
"""

from symmnar.reals.smt.constraints import Constraints

__all__ = ["Constraints"]
