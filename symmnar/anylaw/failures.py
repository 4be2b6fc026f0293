"""The verdict on an equality that some law fails: an error, an assumption left unsaid, or no claim at all."""

from dataclasses import replace

from symmnar.anylaw import assumptions, bounds, slips
from symmnar.anylaw.link import Link
from symmnar.anylaw.proving import constant_gap
from symmnar.anylaw.refuting import refuted
from symmnar.anylaw.step import Step, queries
from symmnar.anylaw.trials import CONFIRMING, Assumption, Outcome, holds, trials
from symmnar.syntax.notation import tree as t
from symmnar.syntax.notation.tree import Node
from symmnar.verdict import Finding, Verdict

_PARTICULAR = Finding(Verdict.GIVEN, "it does not hold for every law, so it is a definition or a fact about this one")


def judge_failure(step: Step, link: Link, outcome: Outcome) -> Finding | None:
    left, right = (set(queries(side)) for side in step.sides)
    if link.has_stated_variables:
        return None
    if not (left and right):
        return _against_number(step, link, outcome)
    if left == right and not step.has(t.Series):
        return None  # plain algebra, whatever the quantities are
    if not step.variables_in(step.left) & step.variables_in(step.right):
        return Finding(Verdict.GIVEN, "an equation or a definition")
    is_rewriting = slips.may_be_rewriting(step, link)
    needed = assumptions.needed(step) if is_rewriting or not step.constants or step.has(t.Moment) else None
    if not is_rewriting or (needed and not needed.is_about_law) or _is_power_of_argument(link):
        return _needing(needed)
    return (_under_closed_assumptions if link.is_closed else _under_open_assumptions)(step, link, outcome, needed)


def _needing(assumption: Assumption | None) -> Finding:
    return Finding(Verdict.GIVEN, f"needs {assumption.words}") if assumption else _PARTICULAR


def _against_number(step: Step, link: Link, outcome: Outcome) -> Finding | None:
    """It is a condition on the law, unless no law meets it, or it is an independence or a rule in disguise."""
    if step.constants and not step.has(t.Moment):
        return None
    if step.variables and not link.has_open_length and constant_gap(step):
        return refuted(Verdict.WRONG, step, outcome, "no law makes the sides equal")
    if impossible := bounds.judge_value(*link.written):
        return impossible
    if step.constants or step.has(t.Apply) or outcome.right not in (0, 1):
        return None
    if any(holds(step, assumptions.tried_under(step, every)) for every in assumptions.independence_of_all(step)):
        needed = assumptions.needed(step)
        return _under_closed_assumptions(step, link, outcome, needed) if link.is_closed else _needing(needed)
    is_worked = step.has(t.Series) or any(len(queries(query)) > 1 for query in queries(step.left))
    slip = slips.slip(step, link) if link.is_closed and is_worked else None
    return refuted(Verdict.WRONG, step, outcome, slip.words) if slip else None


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
    return holds(step, trials(step, CONFIRMING)) or assumptions.needed(step) is not None


def _under_closed_assumptions(step: Step, link: Link, outcome: Outcome, needed: Assumption | None) -> Finding:
    if needed:
        return refuted(Verdict.WRONG, step, outcome, f"needs {needed.words}, which the model does not assume")
    if slips.is_equation(link) and not any(query.given for side in step.sides for query in queries(side)):
        return _PARTICULAR
    slip = slips.slip(step, link)
    return refuted(Verdict.WRONG, step, outcome, slip.words if slip else None)


def _under_open_assumptions(step: Step, link: Link, outcome: Outcome, needed: Assumption | None) -> Finding:
    if needed and _conditions_in_vain(step, needed) and (slip := slips.slip(step, link)):
        return refuted(Verdict.DOUBTFUL, step, outcome, f"as printed it needs {needed.words}", slip.words)
    if needed or slips.is_equation(link):
        return _needing(needed)
    innocent = "it may be a fact about this one law"
    if slip := slips.slip(step, link):
        if slips.has_hidden_meaning(step) or not slip.is_enough:
            return refuted(Verdict.DOUBTFUL, step, outcome, slip.words, innocent)
        return refuted(Verdict.WRONG, step, outcome, slip.words)
    if slips.reads_as_rule(step, link) and not slips.has_hidden_meaning(step):
        return refuted(Verdict.DOUBTFUL, step, outcome, f"it is no general rule, but {innocent}")
    return _PARTICULAR


def _conditions_in_vain(step: Step, needed: Assumption) -> bool:
    """Whoever takes A and B to be independent does not expand into a formula in P(A | B), as Bayes' rule does."""
    is_formula = any(isinstance(part, t.Div | t.Add) and len(queries(part)) > 1 for part in t.walk(step.right))
    brought = [q for q in queries(step.right) if isinstance(q, t.Probability) and q not in queries(step.left)]
    pairs = [{frozenset(step.variables_in(t.And(items))) for items in (q.events, q.given)} for q in brought]
    return is_formula and any({item.left, item.right} in pairs for item in needed.separations)
