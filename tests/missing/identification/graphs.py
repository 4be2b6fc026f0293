"""Random missing-data graphs on binary variables, and their laws worked out by brute force in floating point."""

from dataclasses import dataclass
from fractions import Fraction
from itertools import product

import numpy as np
from scipy.optimize import least_squares


@dataclass(frozen=True)
class Graph:
    parents: dict  # of each variable, parents first
    indicator: dict  # of each variable that can be missing
    target: dict  # an event

    @property
    def target_text(self):
        return _probability(self.target)

    def text(self, facts_at=None):
        """The model, with the whole recorded law as facts if parameter values are given."""
        lines = [f"{name} | {', '.join(own)} ~ any" if own else f"{name} ~ any" for name, own in self.parents.items()]
        lines += [f"observe {name} if {flag} = 1" for name, flag in self.indicator.items()]
        if facts_at is not None:
            lines += [f"known {_probability(dict(record))} = {p}" for record, p in self.recorded(facts_at).items()]
        return "\n".join(lines)

    @property
    def entries(self):
        """The name that `any` gives to each parameter."""
        return {
            (name, row): _probability({name: 1}, dict(zip(own, row, strict=True)))
            for name, own in self.parents.items()
            for row in product((0, 1), repeat=len(own))
        }

    def law(self, values):
        chance = dict(zip(self.entries, values, strict=True))
        for row in product((0, 1), repeat=len(self.parents)):
            cell, p = dict(zip(self.parents, row, strict=True)), 1
            for name, own in self.parents.items():
                one = chance[name, tuple(cell[parent] for parent in own)]
                p = p * (one if cell[name] else 1 - one)
            yield cell, p

    def recorded(self, values):
        seen = {}
        for cell, p in self.law(values):
            record = tuple((n, v) for n, v in cell.items() if n not in self.indicator or cell[self.indicator[n]])
            seen[record] = seen.get(record, 0) + p
        return seen

    def value(self, values):
        return sum(p for cell, p in self.law(values) if self.target.items() <= cell.items())

    def look_alikes(self, values, rng, starts):
        """Parameter values with the same recorded law, by least squares from random starts."""
        wanted = np.array([float(p) for p in self.recorded(values).values()])

        def misfit(x):  # takes a column of points at once, for the differences
            return (np.array(list(self.recorded(x).values())).T - wanted).T

        def slopes(x):
            return misfit(x[:, None] + 1e-20j * np.eye(len(x))).imag / 1e-20

        for _ in range(starts):
            start = [rng.uniform(0.05, 0.95) for _ in values]
            fit = least_squares(misfit, start, slopes, bounds=(0, 1), xtol=1e-15, ftol=1e-15, gtol=1e-15, max_nfev=100)
            if np.abs(fit.fun).max() < 1e-13:
                yield fit.x


def _probability(event, given=None):
    def text(point):
        return ", ".join(f"{name}={value}" for name, value in point.items())

    return f"P({text(event)} | {text(given)})" if given else f"P({text(event)})"


def random_graph(rng, size):
    names = [f"Y{number}" for number in range(1, size + 1)]
    parents = {name: [other for other in names[:place] if rng.random() < 0.7] for place, name in enumerate(names)}
    missing = [name for name in names if rng.random() < 0.75] or names[-1:]
    indicator = {name: name.replace("Y", "R") for name in missing}
    for flag in indicator.values():
        parents[flag] = [other for other in parents if rng.random() < 0.35]
    asked = [name for name in names if rng.random() < 0.4 or name == missing[-1]]
    return Graph(parents, indicator, dict.fromkeys(asked, 1))


def random_values(rng, graph):
    return [Fraction(rng.randrange(2, 19), 20) for _ in graph.entries]
