"""The verdict on a link between probabilities, densities or moments of a law that nobody has stated."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import chain

from symmnar.anylaw import assumptions, bounds, slips, wording
from symmnar.anylaw.evaluation import HOLDS, are_equal
from symmnar.anylaw.link import Link
from symmnar.anylaw.proving import constant_gap, sides_under
from symmnar.anylaw.step import WIDTH, Step, queries
from symmnar.anylaw.trials import Assumption, Outcome, holds, outcomes, special_trials, trials
from symmnar.errors import Disagreement, Undecided, Undefined
from symmnar.model.description import Description
from symmnar.notation import rational_value
from symmnar.notation import tree as t
from symmnar.notation.tree import Node
from symmnar.verdict import Crosscheck, Finding, Verdict

_CONFIRMING, _TESTING = 4, 24  # numbers of laws
_MOST_NODES = 600
_PARTICULAR = "it does not hold for every law, so it is a definition or a fact about this one"
_NAMES = {"Var": "a variance", "SD": "a standard deviation", "Corr": "a correlation"}


def judge(description: Description, left: Node, sign: str, right: Node) -> Finding | None:
    """None for a link that is no general step: it has no probability in it, or only gives one a value or a name."""
    parts = [part for side in (left, right) for part in t.walk(side)]
    is_about_law = any(
        isinstance(part, t.Query) or (isinstance(part, t.Apply) and description.functions) for part in parts
    )
    if sign not in ("=", "<", "<=", ">", ">=") or not is_about_law or len(parts) > _MOST_NODES:
        return None
    if sign == "=" and not description.functions and (_is_setting(left, right) or _is_setting(right, left)):
        return _impossible(left, right) or _impossible(right, left)
    if not description.variables and not _shows_probability(parts):
        return None
    try:
        link = Link.of(description, left, right)
        return _equality(link) if sign == "=" else _inequality(link, sign)
    except Disagreement:
        raise
    except (Undecided, Undefined):
        return None


def _is_setting(quantity: Node, value: Node) -> bool:
    """`P(A) = 0.3` or `E[X] = mu`. What holds for every law is 0 or 1, or repeats a name of the quantity."""
    if not isinstance(quantity, t.Query) or queries(value) or value in (t.number(0), t.number(1)):
        return False
    is_simple = not any(
        isinstance(part, t.Query | t.Or | t.Add) for child in t.children(quantity) for part in t.walk(child)
    )
    return is_simple and not (isinstance(quantity, t.Moment) and t.free_names(value) & t.free_names(quantity))


def _impossible(quantity: Node, value: Node) -> Finding | None:
    (least, greatest), number = bounds.limits(quantity), rational_value(value)
    if number is None or least is None or least <= number <= (number if greatest is None else greatest):
        return None
    if isinstance(quantity, t.Probability) and not quantity.given and not any(map(_is_plainly_event, quantity.events)):
        return None  # P(x) and P(2) may be a polynomial or a price
    what = _NAMES.get(quantity.kind, "this mean") if isinstance(quantity, t.Moment) else "a probability"
    reason = f"{what} is never negative" if greatest is None else f"{what} lies between {least} and {greatest}"
    if isinstance(quantity, t.Probability) and 2 <= number <= 100:
        return Finding(Verdict.DOUBTFUL, f"{reason}; a percentage may be meant")
    return Finding(Verdict.WRONG, reason)


def _is_plainly_event(item: Node) -> bool:
    return isinstance(item, t.Compare | t.And | t.Or | t.Not | t.Label) or (
        isinstance(item, t.Name) and item.id[0].isupper()
    )


def _shows_probability(parts: list[Node]) -> bool:
    """`f(x, y) = f(y, x)` may be about any function. A bar, a subscript or a marginal shows that it is a density."""
    found = [part for part in parts if isinstance(part, t.Query)]
    plain = [part for part in found if isinstance(part, t.Density) and not part.given and "_" not in part.head]
    return len(plain) < len(found) or len({len(part.events) for part in plain}) > 1


def _equality(link: Link) -> Finding | None:
    steps = list(_until_too_large(link))
    for step in steps:
        tried = []
        for outcome in outcomes(step, trials(step, _CONFIRMING)):
            if not outcome.is_equal:
                return _failure(step, link, outcome)
            tried.append(outcome)
    step = steps[0]
    if step.left == step.right and link.written[0] != link.written[1] and not link.model.variables:
        return Finding(Verdict.GIVEN, "two ways to write one thing")
    if not link.has_open_length and constant_gap(step) == 0:
        return _held(
            Verdict.PROVED, step, link, tried if len(tried) > 1 else list(outcomes(step, trials(step, _TESTING)))
        )
    for step in steps:
        if link.has_open_length and constant_gap(step) == 0:
            continue
        tried = []
        for outcome in outcomes(step, chain(trials(step, _TESTING), special_trials(step))):
            if not outcome.is_equal:
                return _failure(step, link, outcome)
            tried.append(outcome)
    return (
        _held(Verdict.TESTED, steps[0], link, tried)
        if all(map(queries, steps[0].sides)) or (tried and tried[0].left)
        else None
    )


def _until_too_large(link: Link) -> Iterator[Step]:
    """Longer sums are tried only while their laws stay small."""
    for place, step in enumerate(link.steps()):
        if place and len(step.variables) > (6 if place == 1 else 4):
            return
        yield step


def _held(verdict: Verdict, step: Step, link: Link, tried: list[Outcome]) -> Finding:
    if not all(outcome.is_equal for outcome in tried):
        raise Disagreement("the two routes disagree: the step has a proof, and yet a law fails it")
    if len(tried) < 2:
        raise Undecided("found no laws under which both sides have a value")
    laws = "every law that meets the indep lines" if step.separations else "every law"
    if verdict is Verdict.PROVED:
        scope = f"it holds for {laws}"
    elif link.has_open_length:
        scope = "it holds for sums of a few terms"
    else:
        scope = f"no proof was found, but it held under {len(tried)} laws"
    reason = ", ".join([scope, *wording.provisos(step, link.plain)])
    return Finding(verdict, reason, crosscheck=Crosscheck(f"{float(tried[0].left):.6g}", "0", len(tried)))


def _refuted(verdict: Verdict, step: Step, outcome: Outcome, *remarks: str | None) -> Finding:
    values = sides_under(step, outcome.trial)
    if not all(a is not None and are_equal(a, b) for a, b in zip(values, (outcome.left, outcome.right), strict=True)):
        raise Disagreement("the two routes disagree on the values of the sides under a small law")
    return Finding(verdict, "; ".join(filter(None, (*remarks, wording.counterexample(step, outcome)))))


def _failure(step: Step, link: Link, outcome: Outcome) -> Finding | None:
    left, right = (set(queries(side)) for side in step.sides)
    if not (left and right):
        return _against_number(step, link, outcome)
    if left == right and not link.is_closed and not step.has(t.Series):
        return None  # plain algebra, whatever the quantities are
    mentioned = [step.variables_in(side) for side in step.sides]
    if not mentioned[0] & mentioned[1]:
        return Finding(Verdict.GIVEN, "an equation or a definition")
    is_rewriting = slips.may_be_rewriting(step, link)
    needed = assumptions.needed(step) if is_rewriting or not step.constants or step.has(t.Moment) else None
    if needed and not needed.is_about_law:
        return Finding(Verdict.GIVEN, f"needs {needed.words}")
    if not is_rewriting or _is_power_of_argument(link):
        return Finding(Verdict.GIVEN, f"needs {needed.words}" if needed else _PARTICULAR)
    if any(value != 1 for name, value in outcome.trial.names.items() if name.startswith(WIDTH)):
        raise Undecided("found no law that fails it")
    if link.is_closed:
        return _under_closed_assumptions(step, link, outcome, needed)
    return _under_open_assumptions(step, link, outcome, needed)


def _against_number(step: Step, link: Link, outcome: Outcome) -> Finding | None:
    """`P(A) + P(not A) = 2` is no condition on the law, for none meets it."""
    if step.constants or not step.variables or link.has_open_length or not constant_gap(step):
        return _impossible(*link.written)
    return _refuted(Verdict.WRONG, step, outcome, "no law makes the sides equal")


def _is_power_of_argument(link: Link) -> bool:
    """Whether it holds when `E(X - c)^2` is read as many books mean it, as the mean of the square."""

    def reread(node: Node) -> Node | None:
        match node:
            case t.Pow(t.Moment("E", (t.Add() | t.Call() as argument,)) as mean, exponent):
                return replace(mean, arguments=(t.Pow(argument, exponent),))
        return None

    left, right = (t.rewrite(side, reread) for side in link.written)
    if (left, right) == link.written:
        return False
    step = next(Link.of(link.model, left, right).steps())
    return holds(step, trials(step, _CONFIRMING)) or assumptions.needed(step) is not None


def _under_closed_assumptions(step: Step, link: Link, outcome: Outcome, needed: Assumption | None) -> Finding:
    if needed:
        return _refuted(Verdict.WRONG, step, outcome, f"needs {needed.words}, which the model does not assume")
    if slips.is_equation(link) and not any(query.given for side in step.sides for query in queries(side)):
        return Finding(Verdict.GIVEN, _PARTICULAR)
    return _refuted(Verdict.WRONG, step, outcome, slips.slip(step, link))


def _under_open_assumptions(step: Step, link: Link, outcome: Outcome, needed: Assumption | None) -> Finding:
    if needed:
        if _conditions_in_vain(step, needed) and (slip := slips.slip(step, link)):
            return _refuted(Verdict.DOUBTFUL, step, outcome, f"as printed it needs {needed.words}", slip)
        return Finding(Verdict.GIVEN, f"needs {needed.words}")
    if slips.is_equation(link):
        return Finding(Verdict.GIVEN, _PARTICULAR)
    innocent = "it may be a fact about this one law"
    if slip := slips.slip(step, link):
        if slips.has_hidden_meaning(step):
            return _refuted(Verdict.DOUBTFUL, step, outcome, slip, innocent)
        return _refuted(Verdict.WRONG, step, outcome, slip)
    if slips.reads_as_rule(step, link) and not slips.has_hidden_meaning(step):
        return _refuted(Verdict.DOUBTFUL, step, outcome, f"it is no general rule, but {innocent}")
    return Finding(Verdict.GIVEN, _PARTICULAR)


def _conditions_in_vain(step: Step, needed: Assumption) -> bool:
    """Whoever takes A and B to be independent does not expand into a formula in P(A | B), as Bayes' rule does."""
    is_formula = any(isinstance(part, t.Div | t.Add) and len(queries(part)) > 1 for part in t.walk(step.right))
    brought = [q for q in queries(step.right) if isinstance(q, t.Probability) and q not in queries(step.left)]
    pairs = [{frozenset(step.variables_in(t.And(items))) for items in (q.events, q.given)} for q in brought]
    return is_formula and any({item.left, item.right} in pairs for item in needed.separations)


def _inequality(link: Link, sign: str) -> Finding | None:
    step = next(link.steps())
    if link.has_open_length or any(isinstance(part, t.Density) for side in link.plain for part in t.walk(side)):
        return None
    if isinstance(link.written[0], t.Probability) and not any(map(_is_plainly_event, link.written[0].events)):
        return None
    flipped = replace(step, left=step.right, right=step.left)
    claimed, opposite = (step, flipped) if sign[0] == ">" else (flipped, step)
    if sign[-1] == "=" and bounds.is_at_least(claimed):
        tried = list(outcomes(step, trials(step, _CONFIRMING)))
        if not all(outcome.is_equal or HOLDS[sign](outcome.left, outcome.right) for outcome in tried):
            raise Disagreement("the two routes disagree: the inequality has a proof, and yet a law fails it")
        return Finding(Verdict.PROVED, "it holds for every law") if tried else None
    if not bounds.is_at_least(opposite):
        return None
    failure = next((outcome for outcome in outcomes(step, trials(step, _CONFIRMING)) if not outcome.is_equal), None)
    if failure is None or HOLDS[sign](failure.left, failure.right):
        return None
    if sign[-1] != "=":
        return _refuted(Verdict.WRONG, step, failure, "the reverse holds for every law")
    if not all(map(queries, step.sides)):
        return None  # P(A) <= 0 is how one shows that it is 0
    verdict = Verdict.WRONG if link.is_closed else Verdict.DOUBTFUL
    return _refuted(
        verdict, step, failure, "the reverse holds for every law, so this holds only where the sides are equal"
    )
