"""Random models with brute-force answers in plain fractions. Nothing here uses symmnar.

`random_finite(rng)` and `random_normal(rng)` each give a model's text and a list of (query, exact value).
"""

from fractions import Fraction
from itertools import product
from math import prod


def _row(rng, size):
    weights = [rng.choice([0, 1, 1, 2, 3, 5, 8]) for _ in range(size)]
    weights[rng.randrange(size)] += 1
    return [Fraction(weight, sum(weights)) for weight in weights]


def _finite_law(rng):
    """The lines of a model, the values of its variables, and its whole joint law."""
    lines, values, tables = [], {}, {}
    for name in [f"V{index}" for index in range(1, rng.randint(2, 5) + 1)]:
        parents = rng.sample(list(values), min(len(values), rng.randint(0, 2)))
        values[name] = sorted(rng.sample(range(-2, 6), rng.randint(2, 3)))
        lines.append(f"{name} in {{{', '.join(map(str, values[name]))}}}")
        rows = {key: _row(rng, len(values[name])) for key in product(*(values[parent] for parent in parents))}
        tables[name] = parents, rows
        for key, row in rows.items():
            given = " | " + ", ".join(f"{p}={v}" for p, v in zip(parents, key, strict=True)) if parents else ""
            lines += [f"P({name}={value}{given}) = {p}" for value, p in zip(values[name], row, strict=True)]

    def chance(point):
        cells = ((rows[tuple(point[p] for p in parents)], name) for name, (parents, rows) in tables.items())
        return prod(row[values[name].index(point[name])] for row, name in cells)

    points = (dict(zip(values, point, strict=True)) for point in product(*values.values()))
    return lines, values, [(point, chance(point)) for point in points]


def _event(rng, values):
    a, b = rng.sample(list(values), 2)
    u, v = rng.choice(values[a]), rng.choice(values[b])
    return rng.choice(
        [
            (f"{a} = {u}", lambda x: x[a] == u),
            (f"{a} != {u}", lambda x: x[a] != u),
            (f"{a} >= {u}, {b} <= {v}", lambda x: x[a] >= u and x[b] <= v),
            (f"{a} = {u} or {b} > {v}", lambda x: x[a] == u or x[b] > v),
            (f"{a} + {b} < {u + v + 1}", lambda x: x[a] + x[b] < u + v + 1),
        ]
    )


def _function(rng, values):
    a, b = rng.sample(list(values), 2)
    return rng.choice(
        [
            (a, lambda x: x[a]),
            (f"{a} * {b}", lambda x: x[a] * x[b]),
            (f"({a} - 2 * {b})^2", lambda x: (x[a] - 2 * x[b]) ** 2),
            (f"max({a}, {b})", lambda x: max(x[a], x[b])),
        ]
    )


def _mean(law, function):
    return sum(p * function(point) for point, p in law) / sum(p for _, p in law)


def random_finite(rng):
    lines, values, joint = _finite_law(rng)
    answers = []
    while not answers:
        (given, holds), (event, happens) = _event(rng, values), _event(rng, values)
        (first, g), (second, h) = _function(rng, values), _function(rng, values)
        law = [(point, p) for point, p in joint if holds(point) and p]
        if law:
            covariance = _mean(law, lambda x, g=g, h=h: g(x) * h(x)) - _mean(law, g) * _mean(law, h)
            answers = [
                (f"P({event})", _mean(joint, happens)),
                (f"P({event} | {given})", _mean(law, happens)),
                (f"E[{first} | {given}]", _mean(law, g)),
                (f"Cov({first}, {second} | {given})", covariance),
            ]
    return "\n".join(lines), answers


def _dot(a, b):
    return sum(x * y for x, y in zip(a, b, strict=True))


def random_normal(rng):
    """Each variable is a mean plus a vector of loadings on independent standard noises; conditioning projects them."""
    count = rng.randint(2, 5)
    lines, means, loadings = [], {}, {}
    for index in range(count):
        name, intercept, spread = f"V{index + 1}", Fraction(rng.randint(-6, 6), 2), Fraction(rng.randint(1, 6), 2)
        slopes = {parent: Fraction(rng.randint(-5, 5), 4) for parent in rng.sample(list(means), min(index, 2))}
        mean = " + ".join([f"({intercept})", *(f"({slope}) * {parent}" for parent, slope in slopes.items())])
        lines.append(f"{name} ~ Normal({mean}, {spread**2})")
        means[name] = intercept + sum(slope * means[parent] for parent, slope in slopes.items())
        loadings[name] = [
            spread * (noise == index) + sum(slope * loadings[parent][noise] for parent, slope in slopes.items())
            for noise in range(count)
        ]
    a, *others = rng.sample(list(means), count)
    b, answers = others[0], [(f"Var({a})", _dot(loadings[a], loadings[a]))]
    seen = {name: Fraction(rng.randint(-9, 9), 3) for name in rng.sample(others, rng.randint(1, len(others)))}
    for name, value in seen.items():
        direction, miss = loadings[name], value - means[name]
        for other in means:
            gain = _dot(loadings[other], direction) / _dot(direction, direction)
            means[other] += gain * miss
            loadings[other] = [x - gain * y for x, y in zip(loadings[other], direction, strict=True)]
    given = ", ".join(f"{name} = {value}" for name, value in seen.items())
    return "\n".join(lines), [
        *answers,
        (f"E[{a} | {given}]", means[a]),
        (f"Var({a} | {given})", _dot(loadings[a], loadings[a])),
        (f"E[{a} * {b} | {given}]", _dot(loadings[a], loadings[b]) + means[a] * means[b]),
    ]
