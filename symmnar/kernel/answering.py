"""One question, answered by the exact route and checked by the numeric one."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from fractions import Fraction
from types import MappingProxyType
from typing import Any

import sympy
from sympy import Expr

from symmnar.errors import Disagreement, Divergent, InputError, SymmnarError, Undecided, Undefined
from symmnar.kernel.agreement import confirm
from symmnar.kernel.showing import quantity
from symmnar.model import Description, Value, open_names
from symmnar.model.events import not_a_value
from symmnar.model.settings import no_parameter
from symmnar.model.terms import value_of
from symmnar.reals import ExactPoint, Region, shared_region
from symmnar.reals.atoms import is_undefined, put
from symmnar.routes import exact, numeric
from symmnar.routes.exact import algebra
from symmnar.syntax.notation.tree import Node, Series, free_names, walk
from symmnar.verdict import Crosscheck, Quantity

POINTS = 3


@dataclass(frozen=True)
class Answer:
    exact: Any  # a SymPy expression or matrix
    quantity: Quantity
    crosscheck: Crosscheck


def region_for(description: Description, settings: Mapping[str, Node]) -> Region:
    """The region left by settings that must all be of parameters."""
    for name in settings:
        if name not in description.parameters:
            raise no_parameter(description, name)
    return shared_region(description, tuple(settings.items()), ())


def answer(description: Description, node: Node, settings: Mapping[str, Node] = MappingProxyType({})) -> Answer:
    """The value of a resolved tree. It raises Disagreement or Undecided rather than give one that is not confirmed."""
    names = open_names(description, node)
    fixed = open_variables(description, names, settings)
    region = shared_region(description, tuple(settings.items()), ())
    try:
        value = region.reduce(exact.evaluate(description, node, region.at | fixed, domains=region.domains()))
    except Divergent:
        if names <= settings.keys() and _has_a_value(description, node, {**settings, **fixed}):
            raise Disagreement("the two routes disagree on whether this has a finite value") from None
        raise
    value = algebra.tidy(value, region.domains()) if not value.is_Atom else value
    return Answer(value, quantity(value, description), verify(region, node, value, fixed))


def _has_a_value(description: Description, node: Node, point: ExactPoint) -> bool:
    try:
        numeric.evaluate(description, node, point, digits=6)
    except SymmnarError:
        return False
    return True


def open_variables(description: Description, names: set[str], settings: Mapping[str, Node]) -> dict[str, Any]:
    """The settings that are of variables. Any setting must be of a parameter, or of a name in the question."""
    fixed = {}
    for name, node in settings.items():
        variable = description.variables.get(name)
        if variable and name not in names and variable.role != "covariate":
            raise InputError(f"{name} is a variable, not a parameter; put `{name} = ...` after the bar instead")
        if not variable and name not in names and name not in description.parameters:
            raise no_parameter(description, name)
        if variable:
            fixed[name] = value_of(node)
            if variable.values and fixed[name] not in variable.values:
                raise not_a_value(name, node, variable.values, variable.place)
            if fixed[name] is None:
                raise InputError(f"{name} must be set to a rational number")
    return fixed


def verify(region: Region, node: Node, value: Any, fixed: Mapping[str, Any] = MappingProxyType({})) -> Crosscheck:
    """Confirm by the numeric route that a tree has a value: once, or at several valid points if names are left."""
    names = sorted(open_names(region.description, node) - fixed.keys())
    is_general = any(not region.reduce(algebra.symbol(name)).is_number for name in names)
    ends = (end for part in walk(node) if isinstance(part, Series) for end in (part.lower, part.upper) if end)
    counts = {name for end in ends for name in free_names(end)} & {*names} - {*region.description.parameters}
    checks: list[Crosscheck] = []
    failure: Exception = Undecided("found no valid values of the parameters to check the answer at")
    for number, drawn in enumerate(region.points(names, 3 * POINTS if is_general else 1) if names else [{}]):
        point = {name: drawn[name] for name in drawn if name in names or algebra.symbol(name) in value.free_symbols}
        point |= {name: Fraction(3 + number) for name in counts if algebra.symbol(name) not in region.settings}
        try:
            checks += _confirm_at(region, node, value, {**point, **fixed})
        except Undefined as error:
            failure = error
            continue
        if len(checks) >= POINTS * len(_entries(value)):
            break
    if not checks:
        raise failure
    worst = max(checks, key=lambda check: float(check.difference))
    return replace(worst, points=len(checks) // len(_entries(value)))


def _confirm_at(region: Region, node: Node, value: Any, point: ExactPoint) -> list[Crosscheck]:
    description = region.description
    estimate = numeric.evaluate(description, node, point)
    values = {algebra.symbol(name): item for name, item in exact_values(description, point).items()}
    if any(isinstance(point.get(symbol.name), str | tuple) for symbol in value.free_symbols):
        value = exact.evaluate(description, node, exact_values(description, point))  # no formula can be put at a label
    entries = [put(entry, values) for entry in _entries(value)]
    if any(map(is_undefined, entries)):
        raise Undefined("the formula has no value at the points tried")
    estimates = [estimate] if isinstance(estimate, numeric.Estimate) else [item for row in estimate for item in row]
    return [confirm(entry, item, point) for entry, item in zip(entries, estimates, strict=True)]


def exact_values(description: Description, point: Mapping[str, Value | Node]) -> dict[str, Any]:
    return {
        name: exact.evaluate(description, item) if isinstance(item, Node) else algebra.from_value(item)
        for name, item in point.items()
    }


def _entries(value: Any) -> list[Expr]:
    return list(value) if isinstance(value, sympy.MatrixBase) else [value]
