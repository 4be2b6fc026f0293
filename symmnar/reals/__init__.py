r"""The valid values of a model's parameters: points among them, and proofs about all of them.

`solving`, `search` and `line` work on SymPy expressions, `polynomial` on flint's polynomials, and `smt` asks z3.

>>> from symmnar.model import read_model
>>> from symmnar.routes.exact.algebra import symbol
>>> region = Region(read_model("Y ~ Bernoulli(p)\nR ~ Bernoulli(q)\nknown P(Y=1, R=1) = 0.3"))
>>> p, q = symbol("p"), symbol("q")
>>> region.reduce(10 * p * q)
3
>>> region.decide(">", p + q - 1).kind
'always'
>>> region.decide(">", 2 * p - 1).description
'1/2 < p <= 1'
"""

from symmnar.reals.region import Decision, ExactPoint, Region, shared_region

__all__ = ["Decision", "ExactPoint", "Region", "shared_region"]
