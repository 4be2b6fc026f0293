"""Every formula of every family against scipy.stats, and then every layer that reads the table."""

import math
from fractions import Fraction

import numpy as np
import pytest
from scipy import stats

from symmnar.errors import InputError
from symmnar.estimate.likelihood.compiler import Compiler
from symmnar.estimate.likelihood.sampler import draw
from symmnar.model import read_model
from symmnar.model.families import FAMILIES, Family, Need
from symmnar.routes import numeric
from symmnar.syntax.notation.tree import number
from tests.estimate.helpers import fit, objective_at
from tests.routes.exact import asking as exact_route
from tests.routes.numeric import asking as numeric_route

# A new family needs a line here: its law in SciPy, and some arguments.
REFERENCES = {
    "Bernoulli": (stats.bernoulli, [0.3]),
    "Binomial": (lambda n, p: stats.binom(round(n), p), [7, 0.3]),
    "Poisson": (stats.poisson, [2.5]),
    "Normal": (lambda mean, variance: stats.norm(mean, variance**0.5), [0.7, 3]),
    "Uniform": (lambda a, b: stats.uniform(a, b - a), [-1.5, 2]),
    "Exponential": (lambda rate: stats.expon(scale=1 / rate), [1.5]),
    "Gamma": (lambda shape, rate: stats.gamma(shape, scale=1 / rate), [2.5, 3]),
    "Beta": (stats.beta, [1.5, 3]),
}

# Families that only these tests have, to show that an entry is all it takes. Each is unlike the real ones in some way.
ADDED = {
    "Waiting": (  # an argument with a default, and a lower end that is not 0
        Family(
            name="Waiting",
            arguments={"p": Need.PROBABILITY, "start": Need.COUNT},
            letters=("p", "s"),
            defaults={"start": "1"},
            lower="s",
            is_discrete=True,
            density="p (1 - p)^(x - s)",
            mean="s + (1 - p)/p",
            draw=lambda random, p, start: random.geometric(p) - 1 + start,
        ),
        lambda p, start: stats.geom(p, loc=start - 1),
        [0.4, 2],
    ),
    "Die": (  # finitely many values, some of them negative
        Family(
            name="Die",
            arguments={"a": None, "b": None},
            letters=("a", "b"),
            conditions={"the range": ("b - a", Need.COUNT)},
            lower="a",
            upper="b",
            is_discrete=True,
            density="1/(b - a + 1)",
            draw=lambda random, a, b: random.integers(a, b + 1),
        ),
        lambda a, b: stats.randint(a, b + 1),
        [-2, 3],
    ),
    "PowerLaw": (  # an end that a fit must find
        Family(
            name="PowerLaw",
            arguments={"shape": Need.POSITIVE, "minimum": Need.POSITIVE},
            letters=("a", "m"),
            lower="m",
            density="a m^a / x^(a + 1)",
            survival="(m/x)^a",
            draw=lambda random, shape, minimum: minimum * (1 + random.pareto(shape)),
            scale=("a", "t m"),
        ),
        lambda shape, minimum: stats.pareto(shape, scale=minimum),
        [4.5, 2],
    ),
}


class Example:
    """One law of a family, beside SciPy's."""

    def __init__(self, name, arguments=None):
        self.family = FAMILIES[name]
        self.make, usual = REFERENCES.get(name) or ADDED[name][1:]
        self.arguments = arguments or usual
        self.scipy = self.make(*self.arguments)
        self.points = sorted({round(float(x), 2) for x in self.scipy.ppf([0.1, 0.5, 0.9])})
        self.model = f"Y ~ {name}({', '.join(map(str, self.arguments))})"

    def density(self, x):
        return self.scipy.pmf(x) if self.family.is_discrete else self.scipy.pdf(x)

    def value(self, formula, **reserved):
        arguments = tuple(number(Fraction(str(argument))) for argument in self.arguments)
        letters = {letter: number(Fraction(str(value))) for letter, value in reserved.items()}
        return float(numeric.evaluate(read_model(""), self.family.at(formula, arguments, **letters), {}, 15).value)

    def related(self, name, formulas, **reserved):
        return Example(name, [self.value(formula, **reserved) for formula in formulas])

    def questions(self):
        middle, density = self.points[len(self.points) // 2], "P" if self.family.is_discrete else "f"
        yield from [("E[Y]", self.scipy.mean()), ("Var(Y)", self.scipy.var())]
        yield f"P(Y > {self.points[0]})", self.scipy.sf(self.points[0])
        yield from ((f"{density}(Y={x})", self.density(x)) for x in (middle, -5, 9))


@pytest.fixture
def law(request, monkeypatch):
    if request.param in ADDED:
        monkeypatch.setitem(FAMILIES, request.param, ADDED[request.param][0])
    return Example(request.param)


def each_with(field):
    families = [*FAMILIES.values(), *(family for family, *_ in ADDED.values())]
    return pytest.mark.parametrize("law", [family.name for family in families if getattr(family, field)], indirect=True)


each = each_with("name")


@each
def test_support_and_density(law):
    lower, upper = law.family.lower, law.family.upper
    assert (law.value(lower) if lower else -math.inf, law.value(upper) if upper else math.inf) == law.scipy.support()
    assert law.family.is_discrete == hasattr(law.scipy, "pmf")
    assert [law.value(law.family.density, x=x) for x in law.points] == pytest.approx(law.density(law.points))


@each_with("survival")
def test_survival(law):
    assert [law.value(law.family.survival, x=x) for x in law.points] == pytest.approx(law.scipy.sf(law.points))


@each_with("mean")
def test_mean(law):
    assert law.value(law.family.mean) == pytest.approx(law.scipy.mean())


@each_with("variance")
def test_variance(law):
    assert law.value(law.family.variance) == pytest.approx(law.scipy.var())


@each_with("mgf")
def test_mgf(law):
    assert law.value(law.family.mgf, t=0.3) == pytest.approx(
        law.scipy.expect(lambda y: np.exp(0.3 * y), ub=min(law.scipy.support()[1], 100))
    )


@each_with("shift")
def test_shift(law):
    shifted = law.related(law.family.name, law.family.shift, t=0.3)
    assert shifted.scipy.cdf(np.add(law.points, 0.3)) == pytest.approx(law.scipy.cdf(law.points))


@each_with("scale")
def test_scale(law):
    scaled = law.related(law.family.name, law.family.scale, t=0.3)
    assert scaled.scipy.cdf(np.multiply(law.points, 0.3)) == pytest.approx(law.scipy.cdf(law.points))


@each_with("tilt")
def test_tilt(law):
    weights = np.exp(np.multiply(law.points, 0.3)) / law.value(law.family.mgf, t=0.3)
    tilted = law.related(law.family.name, law.family.tilt, t=0.3)
    assert tilted.density(law.points) == pytest.approx(weights * law.density(law.points))


@each_with("sum_of_copies")
def test_the_first_four_cumulants_of_copies_add(law):
    def cumulants(example):
        mean, variance, skewness, kurtosis = example.scipy.stats("mvsk")
        return np.array([mean, variance, skewness * variance**1.5, kurtosis * variance**2])

    name, *formulas = law.family.sum_of_copies
    assert cumulants(law.related(name, formulas, c=3)) == pytest.approx(3 * cumulants(law))


@each_with("conjugate_prior")
def test_a_posterior_is_proportional_to_prior_times_likelihood(law):
    name, *formulas = law.family.conjugate_prior
    prior, unknowns, multiple = Example(name), [0.2, 0.3, 0.7], 1 if name == "Beta" else 2
    for x in law.points:
        gains = [law.value(formula, x=x, c=multiple) for formula in formulas]
        posterior = Example(name, list(np.add(prior.arguments, gains)))
        likelihood = [Example(law.family.name, [*law.arguments[:-1], multiple * u]).density(x) for u in unknowns]
        ratios = posterior.density(unknowns) / prior.density(unknowns) / likelihood
        assert ratios == pytest.approx(ratios[0])


@each
def test_the_exact_route(law):
    for question, expected in law.questions():
        assert float(exact_route.ask(law.model, question)) == pytest.approx(expected), question


@pytest.mark.parametrize("law", FAMILIES, indirect=True)
def test_the_numeric_route(law):
    for question, expected in law.questions():
        assert float(numeric_route.ask(question, law.model).value) == pytest.approx(expected), question


@each
def test_the_sampler(law):
    values = draw(Compiler(read_model(law.model)), np.zeros(0), 40_000, np.random.default_rng(0)).values["Y"]
    assert [(values <= x).mean() for x in law.points] == pytest.approx(law.scipy.cdf(law.points), abs=0.01)


@each
def test_the_likelihood(law):
    """The last argument that is not a whole number, if there is one, becomes the parameter."""
    place = max((at for at, value in enumerate(law.arguments) if value % 1), default=None)
    arguments = ["theta" if at == place else str(value) for at, value in enumerate(law.arguments)]
    model, theta = f"Y ~ {law.family.name}({', '.join(arguments)})", law.arguments[place or 0]
    objective, x = objective_at(model, {"Y": law.points}, theta=theta)
    assert objective.value(x) == pytest.approx(np.log(law.density(law.points)).sum())


@pytest.mark.parametrize("law", ["Waiting"], indirect=True)
def test_an_argument_with_a_default_may_be_left_out(law):
    assert exact_route.ask("Y ~ Waiting(1/4)", "E[Y]") == 4
    assert exact_route.ask("Y ~ Waiting(1/4, start=0)", "E[Y]") == 3
    with pytest.raises(InputError, match="takes 2 argument"):
        read_model("Y ~ Waiting(start=0)")


@pytest.mark.parametrize("law", ["Die"], indirect=True)
def test_values_and_conditions_come_from_the_entry(law):
    assert read_model("Y ~ Die(-1, 1)").variables["Y"].values == (-1, 0, 1)
    with pytest.raises(InputError, match="the range of Y must be a whole number"):
        read_model("Y ~ Die(3, 1)")


@pytest.mark.parametrize("law", ["PowerLaw"], indirect=True)
def test_a_fit_finds_the_end_of_a_support(law):
    y = np.array([0.0020, 0.0021, 0.0024, 0.0030, 0.0045])
    found = fit("Y ~ PowerLaw(a, m)", {"Y": y}, starts=1).to_json()["parameters"]
    assert found["m"]["estimate"] == pytest.approx(0.002, rel=1e-4)
    assert found["a"]["estimate"] == pytest.approx(len(y) / np.log(y / 0.002).sum(), rel=1e-3)
