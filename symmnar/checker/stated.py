"""Links about a model whose laws are stated: settings, claims and conditions."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import islice, product

from symmnar import model as models
from symmnar.checker import identity, sampling
from symmnar.checker.claim import Claim, reworded, ruled, worst
from symmnar.checker.conditions import judge_condition, judge_setting
from symmnar.checker.link import Ruling
from symmnar.checker.numbers import compare_numbers
from symmnar.checker.rewriting import is_rewriting
from symmnar.checker.routes import At, Routes, at_text
from symmnar.checker.shapes import contains, is_closed, written_names
from symmnar.errors import InputError, Undecided, Undefined
from symmnar.model.description import Description, Point, Variable
from symmnar.routes.exact.algebra import Domain
from symmnar.syntax.notation import rational_value, to_plain
from symmnar.syntax.notation import tree as t
from symmnar.syntax.notation.tree import Node
from symmnar.verdict import RIGHT, Verdict

_MOST_CASES = 512


def judge_stated(claim: Claim) -> Ruling:
    """The sides are resolved, and hold nothing that the model does not explain."""
    if ruling := judge_setting(claim):
        return ruling
    if _is_event(claim):
        return ruled(Verdict.GIVEN, "an event")
    cases = list(_finite_cases(claim))
    rulings: list[Ruling] = []
    for fixed in cases:
        try:
            ruling = _judge_case(claim, fixed)
        except Undefined:
            if len(cases) == 1 or (fixed is cases[-1] and not rulings):
                raise
            continue  # nothing is claimed given a value that never occurs
        if fixed and ruling.finding.verdict not in RIGHT and at_text(fixed) not in ruling.finding.reason:
            ruling = reworded(ruling, before=f"for {at_text(fixed)}")
        rulings.append(
            replace(ruling, condition=None, finding=replace(ruling.finding, value=None)) if fixed else ruling
        )
    return rulings[0] if len(rulings) == 1 else worst(rulings)


def _is_event(claim: Claim) -> bool:
    """Variables stand bare, and not as in `E[Y | X] = 2 X`, where they are what a moment is a function of."""
    bare = {name for side in claim.sides for name in written_names(side)} & claim.model.variables.keys()
    if not bare:
        return False
    sides = list(claim.sides)
    if claim.link.head:
        with suppress(InputError):
            sides.append(models.resolve(claim.model, claim.link.head))
    queries = [part for side in sides for part in t.walk(side) if isinstance(part, t.Query)]
    return bool(bare - {name for query in queries for name in models.open_names(claim.model, query)})


def _outcomes(claim: Claim) -> dict[str, Variable | None]:
    """The free names that are not parameters, each with the variable that it is a value of, if any."""
    model = claim.model
    names = claim.open_names.difference(model.parameters)
    outcomes = {name: model.variables.get(name) for name in sorted(names)}
    for part in t.walk(t.Tuple(claim.sides)) if outcomes else ():
        if isinstance(part, t.Compare) and isinstance(part.left, t.Name) and isinstance(part.right, t.Name):
            for variable, value in ((part.left.id, part.right.id), (part.right.id, part.left.id)):
                if value in outcomes and variable in model.variables:
                    outcomes[value] = outcomes[value] or model.variables[variable]
    return outcomes


def _finite_cases(claim: Claim) -> Iterator[Point]:
    finite = {name: variable.values for name, variable in _outcomes(claim).items() if variable and variable.values}
    cases = list(islice(product(*finite.values()), _MOST_CASES + 1))
    if len(cases) > _MOST_CASES:
        raise Undecided(f"it is claimed for more than {_MOST_CASES} combinations of {', '.join(finite)}")
    return (dict(zip(finite, values, strict=True)) for values in cases)


def _domain(variable: Variable | None) -> Domain:
    if variable is None:
        return Domain()
    support = variable.support
    lower, upper = (rational_value(end) if end else None for end in (support.lower, support.upper))
    return sampling.between(lower, upper, integer=support.integer)


def _support_provisos(claim: Claim) -> list[Node]:
    """The ends of supports that depend on parameters, as the `n` of a binomial does."""
    ends = [(t.Name(name), variable.support) for name, variable in _outcomes(claim).items() if variable]
    below = [t.Compare("<=", support.lower, name) for name, support in ends if support.lower]
    return [*below, *(t.Compare("<=", name, support.upper) for name, support in ends if support.upper)]


def _judge_case(claim: Claim, fixed: Point) -> Ruling:
    context = claim.context
    own = {name: _domain(variable) for name, variable in _outcomes(claim).items() if name not in fixed}
    own = sampling.narrowed(own, context.provisos)
    routes = Routes(claim.model, context.settings, fixed=fixed, domains=own)
    if _are_numbers(claim, routes):
        return _under_settings(claim, routes, compare_numbers(claim, routes))
    if ruling := _under_stale_settings(claim, fixed):
        return ruling
    if not claim.is_equality or not (_is_claimed(claim) or own):
        if claim.is_equality and identity.proves(claim, routes):
            return identity.confirmed(claim, routes, _points(claim, routes, own), Verdict.PROVED)
        if claim.sign != "approx" or any(map(is_closed, claim.sides)):
            return judge_condition(claim, routes) if not own else ruled(Verdict.GIVEN, "a condition")
    ruling = _judge_identity(claim, routes, own)
    if ruling.finding.verdict in RIGHT:
        return ruling
    if claim.sign == "approx":
        return reworded(ruling, Verdict.GIVEN, before="an approximation")
    if own and not _is_claimed(claim):
        return ruled(Verdict.GIVEN, "an equation or a definition")
    return _under_conditions(claim, fixed, own) or ruling


def _are_numbers(claim: Claim, routes: Routes) -> bool:
    """Whether no free name is left. Settings, facts or cancellation may have seen to that."""
    try:
        is_free = any(routes.exact(side).free_symbols for side in claim.sides)
    except Undecided:
        if claim.open_names - routes.settings.keys():
            return False
        raise
    return not is_free and not _outcomes(claim).keys() - routes.fixed.keys()


def _under_settings(claim: Claim, routes: Routes, ruling: Ruling) -> Ruling:
    """A failing link that shows a parameter which is set may be an equation for another value of it."""
    used = sorted(claim.open_names & routes.settings.keys())
    if not used or ruling.finding.verdict in RIGHT:
        return ruling
    ruling = reworded(
        ruling, before="with " + ", ".join(f"{name} = {to_plain(routes.settings[name])}" for name in used)
    )
    is_about_law = any(contains(side, t.Query) for side in (*claim.sides, claim.link.head or claim.left))
    if ruling.finding.verdict is not Verdict.WRONG or (is_about_law and not claim.link.is_supposed):
        return ruling
    unset = replace(claim, link=replace(claim.link, context=replace(claim.context, settings={}, stale={})))
    general = _judge_case(unset, routes.fixed)
    if general.finding.verdict is not Verdict.GIVEN:
        return ruling
    is_equation = not any(map(is_closed, claim.sides)) or t.number(0) in claim.sides
    if claim.link.is_supposed or not claim.is_equality or is_equation:
        return general
    return (
        reworded(ruling, Verdict.DOUBTFUL, after=f"as a condition, {general.finding.reason}")
        if claim.is_first
        else ruling
    )


def _under_stale_settings(claim: Claim, fixed: Point) -> Ruling | None:
    """A number is tried against the last settings of earlier paragraphs."""
    context = claim.context
    if not (context.stale and claim.is_equality and any(map(is_closed, claim.sides))) or claim.link.is_supposed:
        return None
    try:
        routes = Routes(claim.model, {**context.stale, **context.settings}, fixed=fixed)
        if not _are_numbers(claim, routes):
            return None
        ruling = compare_numbers(claim, routes)
    except (InputError, Undefined):
        return None
    names = claim.open_names & context.stale.keys()
    earlier = "with the earlier " + ", ".join(f"{name} = {to_plain(context.stale[name])}" for name in sorted(names))
    if ruling.finding.verdict in RIGHT:
        return reworded(ruling, before=earlier)
    condition = judge_condition(claim, Routes(claim.model, context.settings, fixed=fixed))
    if condition.finding.verdict is not Verdict.GIVEN or not any(contains(side, t.Query) for side in claim.sides):
        return condition
    return reworded(ruling, Verdict.DOUBTFUL, before=earlier, after=condition.finding.reason)


def _is_claimed(claim: Claim) -> bool:
    """Whether it is claimed for every valid value: a quantity as a formula, or a rewriting of its neighbour."""
    if claim.link.is_supposed:
        return False
    if claim.link.head is not None and contains(claim.link.head, t.Query) and not is_closed(claim.right):
        return True
    if any(map(is_closed, claim.sides)):
        return False
    if isinstance(claim.left, t.Query) and isinstance(claim.right, t.Query):
        # One quantity under two conditions, or two under one, is how an assumption is stated.
        subjects = [set(t.children(replace(side, given=()))) for side in (claim.left, claim.right)]
        is_alike = type(claim.left) is type(claim.right) and subjects[0] != subjects[1]
        return is_alike and set(claim.left.given) != set(claim.right.given) and _share_variables(claim)
    if any(contains(side, t.Query) for side in claim.sides):
        return not _names_something(claim)
    return is_rewriting(claim)


def _share_variables(claim: Claim) -> bool:
    left, right = (t.free_names(side) for side in claim.sides)
    return isinstance(claim.left, t.Probability) and (left <= right or right <= left)


def _names_something(claim: Claim) -> bool:
    """As in `\\mu = E[Y]` or `P(Y=1) = c`, where one side brings in a name that the other does not rest on."""
    names = [models.open_names(claim.model, side) - set(claim.model.parameters) for side in claim.sides]
    new = [
        (written_names(side) & own) - other for side, own, other in zip(claim.sides, names, names[::-1], strict=True)
    ]
    inside = {
        name
        for side in claim.sides
        for part in t.walk(side)
        if isinstance(part, t.Query)
        for name in t.free_names(part)
    }
    return bool((new[0] | new[1]) - inside)


def _points(claim: Claim, routes: Routes, own: dict[str, Domain]) -> list[At]:
    bases = routes.parameter_points(claim.sides, 2 * identity.TESTING_POINTS)
    return list(sampling.points(own, bases, claim.sides, [*claim.context.provisos, *_support_provisos(claim)]))


def _judge_identity(claim: Claim, routes: Routes, own: dict[str, Domain]) -> Ruling:
    points = _points(claim, routes, own)
    if identity.proves(claim, routes):
        return identity.confirmed(claim, routes, points, Verdict.PROVED)
    if own:  # a formula for a density or a tail is meant where the variable lives
        points = [point for point in points if not _is_outside_support(claim, routes, point)]
    trial = identity.trial(claim, routes, points)
    if not trial.failed and not own:
        trial.failed = identity.trial(claim, routes, routes.suspects(*claim.sides)).failed
    if not trial.failed:
        return identity.confirmed(claim, routes, trial.held, Verdict.TESTED, "no proof was found")
    ruling = identity.refuted(claim, routes, *trial.failed[0])
    if ruling.finding.verdict is Verdict.WRONG and _holds_in_part(claim, routes, own, points):
        return reworded(ruling, Verdict.DOUBTFUL, after=f"it holds for part of the range of {', '.join(own)}")
    value = ruling.finding.value
    is_news = value and value.exact and contains(claim.left, t.Query) and len(value.exact) < 120
    return (
        reworded(ruling, before=f"the left side is {value}")
        if is_news and ruling.finding.verdict not in RIGHT
        else ruling
    )


def _holds_in_part(claim: Claim, routes: Routes, own: dict[str, Domain], points: list[At]) -> bool:
    """Whether it may be one piece of a formula in pieces. Formulas for counts often meet at an end by chance."""
    is_continuous = any(not domain.integer for domain in own.values())
    return is_continuous and bool(identity.trial(claim, routes, points, failures=len(points)).held)


def _is_outside_support(claim: Claim, routes: Routes, point: At) -> bool:
    lone = (side for side in claim.sides if isinstance(side, t.Probability | t.Density))
    try:
        return any(routes.exact_at(side, point) in ((0,) if isinstance(side, t.Density) else (0, 1)) for side in lone)
    except Undefined:
        return True


def _under_conditions(claim: Claim, fixed: Point, own: dict[str, Domain]) -> Ruling | None:
    context = claim.context
    every = (*context.conditions, *_on_parameters(claim.model, context.provisos))
    for conditions in dict.fromkeys([*((condition,) for condition in reversed(every)), every] if every else []):
        try:
            routes = Routes(claim.model, context.settings, conditions, fixed=fixed, domains=own)
            if _judge_identity(claim, routes, own).finding.verdict in RIGHT:
                return ruled(Verdict.GIVEN, f"it holds only if {' and '.join(map(to_plain, conditions))}")
        except (InputError, Undecided, Undefined):
            continue
    return None


def _on_parameters(model: Description, events: tuple[Node, ...]) -> list[Node]:
    return [event for event in events if t.free_names(event) <= set(model.parameters)]
