"""The textbook formulas of the named families, and their conjugate updates."""

from collections.abc import Mapping
from functools import cache

from symmnar.model.description import Law, Named, Table, Value
from symmnar.model.terms import ONE, ZERO, subtract
from symmnar.syntax.notation import Scope, parse_expression, substitute
from symmnar.syntax.notation import tree as t
from symmnar.syntax.notation.tree import Node

# "at" is the mass or density at x, and "above" the chance of more than x.
_FORMULAS: Mapping[str, Mapping[str, str]] = {
    "Bernoulli": {"of": "p", "E": "p", "Var": "p (1 - p)", "at": "p^x (1 - p)^(1 - x)"},
    "Binomial": {"of": "n p", "E": "n p", "Var": "n p (1 - p)", "at": "binom(n, x) p^x (1 - p)^(n - x)"},
    "Poisson": {"of": "lambda", "E": "lambda", "Var": "lambda", "at": "exp(-lambda) lambda^x / factorial(x)"},
    "Normal": {"of": "m v", "E": "m", "Var": "v", "at": "phi(x; m, v)"},
    "Uniform": {"of": "a b", "E": "(a + b)/2", "Var": "(b - a)^2/12", "at": "1/(b - a)"},
    "Exponential": {
        "of": "lambda",
        "E": "1/lambda",
        "Var": "1/lambda^2",
        "at": "lambda exp(-lambda x)",
        "above": "exp(-lambda x)",
    },
    "Gamma": {
        "of": "a lambda",
        "E": "a/lambda",
        "Var": "a/lambda^2",
        "at": "lambda^a x^(a - 1) exp(-lambda x) / Gamma(a)",
    },
    "Beta": {
        "of": "a b",
        "E": "a/(a + b)",
        "Var": "a b/((a + b)^2 (a + b + 1))",
        "at": "x^(a - 1) (1 - x)^(b - 1) / Beta(a, b)",
    },
}

# What an observation x adds to each argument of a prior. The observation's last argument is c times the unknown.
_UPDATES: Mapping[tuple[str, str], tuple[str, str]] = {
    ("Beta", "Bernoulli"): ("x", "1 - x"),
    ("Beta", "Binomial"): ("x", "n - x"),
    ("Gamma", "Poisson"): ("x", "c"),
    ("Gamma", "Exponential"): ("1", "c x"),
    ("Gamma", "Gamma"): ("a", "c x"),
}

# The family of a sum of c independent copies, and its arguments.
_SUMS: Mapping[str, tuple[str, ...]] = {
    "Bernoulli": ("Binomial", "c", "p"),
    "Binomial": ("Binomial", "c n", "p"),
    "Poisson": ("Poisson", "c lambda"),
    "Exponential": ("Gamma", "c", "lambda"),
    "Gamma": ("Gamma", "c a", "lambda"),
}


@cache
def _parsed(text: str) -> Node:
    return parse_expression(text, Scope(frozenset({"a", "b", "c", "m", "n", "p", "v", "x", "lambda"})))


def _arguments(law: Named) -> dict[str, Node]:
    return dict(zip(_FORMULAS[law.family]["of"].split(), law.arguments, strict=True))


def general(family: str) -> Named:
    """The family with letters for its arguments."""
    return Named(family, tuple(map(t.Name, _FORMULAS[family]["of"].split())))


def written(law: Named) -> Node:
    return t.Apply(t.Name(law.family), law.arguments)


def formula(law: Named, kind: str, x: Node = ZERO) -> Node | None:
    text = _FORMULAS.get(law.family, {}).get(kind)
    return substitute(_parsed(text), {**_arguments(law), "x": x}) if text else None


def entry(law: Law | None, values: tuple[Value, ...]) -> Node | None:
    """The probability that a table or a Bernoulli law gives to some values."""
    match law:
        case Table(entries):
            return dict(entries).get(values, ZERO)
        case Named("Bernoulli", (p,)):
            return p if values[0] == 1 else subtract(ONE, p) if values[0] == 0 else ZERO
    return None


def update(prior: str, observation: Named, x: Node, multiple: Node) -> list[Node] | None:
    texts = _UPDATES.get((prior, observation.family))
    if texts is None or (prior == "Beta" and multiple != ONE):
        return None
    return [substitute(_parsed(text), {**_arguments(observation), "x": x, "c": multiple}) for text in texts]


def sum_of(law: Named, count: int) -> Named | None:
    if law.family not in _SUMS:
        return None
    family, *texts = _SUMS[law.family]
    return Named(family, tuple(substitute(_parsed(text), {**_arguments(law), "c": t.number(count)}) for text in texts))
