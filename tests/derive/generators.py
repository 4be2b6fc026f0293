"""Random models of the kinds that a course meets, each with some questions."""

from tests.routes.exact.oracle import random_finite, random_normal


def finite(rng):
    text, answers = random_finite(rng)
    return text, [question for question, _ in answers]


def linear_normal(rng):
    text, answers = random_normal(rng)
    return text, [*(question for question, _ in answers), f"P(V2 > {rng.randint(-2, 2)})", "Corr(V1, V2)"]


def _chance(rng, symbol):
    """A decimal, a fraction or a parameter."""
    return rng.choice([f"0.{rng.randint(5, 95):02}", f"0.{rng.randint(1, 9)}", f"{rng.randint(1, 6)}/7", symbol])


def nonresponse(rng):
    lines = [f"X ~ Bernoulli({_chance(rng, 'a')})"]
    lines += [f"P(Y=1 | X={x}) = {_chance(rng, f'p{x}')}" for x in (0, 1)]
    lines += [f"P(R=1 | Y={y}) = {_chance(rng, f'q{y}')}" for y in (0, 1)]
    questions = ["P(Y=1 | R=0)", "P(X=1 | R=1)", "E[Y | R=1, X=0]", "Cov(X, Y)", "P(X=1 or R=0)", "Var(R | X=1)"]
    return "\n".join(lines), rng.sample(questions, 3)


def mixture(rng):
    means = [rng.choice([rng.randint(-3, 9), rng.randint(10, 90) / 10, f"m{h}"]) for h in (0, 1)]
    lines = [f"H ~ Bernoulli({_chance(rng, 'w')})"]
    lines += [f"Y | H={h} ~ Normal({mean}, sd={rng.randint(1, 4)})" for h, mean in enumerate(means)]
    y = rng.randint(1, 6)
    questions = ["E[Y]", "Var(Y)", f"P(Y > {y})", f"f(Y={y})", f"P(H=1 | Y={y})", f"P(H=0 | Y < {y})", "Cov(H, Y)"]
    return "\n".join(lines), rng.sample(questions, 3)


def conjugate_pair(rng):
    a, b, k = rng.choice([rng.randint(1, 5), "a"]), rng.randint(1, 5), rng.randint(1, 4)
    prior, law = rng.choice(
        [("Beta", "Binomial(6, T)"), ("Gamma", "Poisson(T)"), ("Gamma", "Poisson(3 T)"), ("Normal", "Normal(T, 2)")]
    )
    questions = [f"E[T | Y={k}]", f"Var(T | Y={k})", "E[Y]", "Cov(T, Y)"]
    return f"T ~ {prior}({a}, {b})\nY ~ {law}", rng.sample(questions, 2)
