"""Questions as text, and expected values as mpmath expressions worked out by hand."""

from fractions import Fraction

from mpmath.ctx_mp import MPContext

from symmnar.model import read_model, resolve, scope
from symmnar.routes import numeric
from symmnar.syntax.notation import parse_expression

mp = MPContext()
mp.dps = 150


def real(value):
    return mp.mpf(value.numerator) / value.denominator if isinstance(value, Fraction) else mp.mpf(value)


def ask(question, model="", digits=20, **at):
    description = read_model(model.replace("; ", "\n"))
    node = resolve(description, parse_expression(question, scope(description)))
    return numeric.evaluate(description, node, at, digits)


def assert_encloses(estimate, truth, digits=19):
    """The error is honest, and as small as promised."""
    truth = real(truth)
    assert abs(real(estimate.value) - truth) <= real(estimate.error) + abs(truth) * mp.mpf(10) ** -140
    assert real(estimate.error) <= (abs(truth) or 1) * mp.mpf(10) ** -digits
