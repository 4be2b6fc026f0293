"""Links about whole laws: `~`, independence and proportionality. Each becomes an identity between densities."""

from collections.abc import Callable, Mapping
from dataclasses import replace

from symmnar import model as models
from symmnar.checker.claim import Claim, reworded, ruled
from symmnar.checker.link import Ruling
from symmnar.checker.shapes import contains, is_closed, literal
from symmnar.errors import InputError, Undecided
from symmnar.model.description import Description
from symmnar.notation import parse_expression, substitute, to_plain
from symmnar.notation import tree as t
from symmnar.notation.tree import Node
from symmnar.verdict import RIGHT, Verdict

Judge = Callable[[Claim], Ruling]


def extended(model: Description, statements: list[Node]) -> Description:
    return models.read_model("\n".join([model.text, *map(to_plain, statements)]))


def with_text_laws(model: Description, laws: Mapping[str, Node]) -> Description:
    return extended(model, [t.Distributed((t.Name(name),), (), law) for name, law in laws.items()])


def by_standard_deviation(law: Node) -> Node:
    """`N(10, 2)` as some books mean it."""
    match law:
        case t.Apply(t.Name("N" | "Normal"), (mean, spread)) if not isinstance(spread, t.Compare):
            return replace(law, arguments=(mean, t.Compare("=", t.Name("sd"), spread)))
    return law


def _equation(claim: Claim, model: Description, left: Node, right: Node) -> Claim:
    """A claim made up here, to be taken as one for every value whatever it looks like."""
    link = replace(claim.link, head=left, is_supposed=False)
    return Claim(model, left, "=", right, link)


def items_of(side: Node) -> tuple[Node, ...]:
    return side.items if isinstance(side, t.Tuple) else (side,)


def judge_law(claim: Claim, judge: Judge) -> Ruling:
    """`Y | R=1 ~ N(0, 1)`: the model's density must be that of a new variable with the stated law."""
    model, targets, given = claim.model, items_of(claim.left), claim.link.left.given
    names = {name for target in targets for name in t.free_names(target)}
    if not names & model.factor_of.keys() or claim.link.is_supposed:
        return ruled(Verdict.GIVEN, "a definition")
    scope = models.scope(model)
    places = range(len(targets))
    stated, actual = ([t.Name(f"{word}{place}") for place in places] for word in ("StatedOutcome", "ActualOutcome"))
    equal = (t.children(event) for event in given if isinstance(event, t.Compare) and event.sign == "=")
    parents = {value.id: name for name, value in equal if isinstance(value, t.Name) and value.id not in scope.names}
    statements: list[Node] = [t.Distributed(tuple(stated), (), substitute(claim.right, parents))]
    statements += [
        t.Compare("=", name, target)
        for name, target in zip(actual, targets, strict=True)
        if not isinstance(target, t.Name)
    ]
    try:
        both = extended(model, statements)
    except InputError as error:
        raise Undecided(error.cause) from None
    if new := set(both.parameters) - set(model.parameters):
        return ruled(Verdict.GIVEN, f"it defines {', '.join(sorted(new))}")
    subjects = [target if isinstance(target, t.Name) else name for name, target in zip(actual, targets, strict=True)]
    values = [
        t.Name(f"{to_plain(subject).lower()}" if subject in targets else f"value{place}")
        for place, subject in enumerate(subjects)
    ]
    values = [
        t.Name(value.id + "_value") if value.id in {*both.parameters, *both.variables} else value for value in values
    ]

    def density(variables: list[t.Name]) -> Node:
        return t.Density(tuple(t.Compare("=", *pair) for pair in zip(variables, values, strict=True)), given)

    if ruling := _by_moments(claim, judge, both, list(zip(subjects, stated, strict=True))):
        return ruling
    ruling = judge(_equation(claim, both, density(stated), density(subjects)))
    ruling = replace(ruling, finding=replace(ruling.finding, value=None))
    return (
        ruling if ruling.finding.verdict in RIGHT else reworded(ruling, before="the stated density is not the model's")
    )


def _by_moments(claim: Claim, judge: Judge, both: Description, pairs: list[tuple[t.Name, t.Name]]) -> Ruling | None:
    """The ruling, if a mean or a variance is not that of the stated law."""
    given = claim.link.left.given
    for subject, stated in pairs:
        for moment in (t.Moment("E", (subject,), given), t.Moment("Var", (subject,), given)):
            ruling = judge(_equation(claim, both, moment, replace(moment, arguments=(stated,))))
            if ruling.finding.verdict in RIGHT:
                continue
            ruling = reworded(ruling, before=f"the {'mean' if moment.kind == 'E' else 'variance'} differs")
            return _with_rounded_arguments(claim, judge, both, subject) or ruling
    return None


def _with_rounded_arguments(claim: Claim, judge: Judge, both: Description, subject: t.Name) -> Ruling | None:
    """`N(0.33, 2.67)` and `Bernoulli(0.516)` may be right to their digits, if the family is."""
    law, given = claim.right, claim.link.left.given
    if not isinstance(law, t.Apply) or not all(map(literal, law.arguments)):
        return None
    moments = [t.Moment("E", (subject,), given), t.Moment("Var", (subject,), given)]
    if law.head.id not in ("N", "Normal", "Bernoulli", "Poisson") or len(law.arguments) > len(moments):
        return None
    rulings = [judge(_equation(claim, both, *pair)) for pair in zip(moments, law.arguments, strict=False)]
    values = [ruling.finding.value for ruling in rulings if ruling.finding.verdict in RIGHT]
    exact = tuple(parse_expression(value.exact) for value in values if value and value.exact)
    if len(exact) < len(rulings) or exact == law.arguments or all(r.finding.verdict is Verdict.PROVED for r in rulings):
        return None
    ruling = judge_law(claim.between(claim.left, replace(law, arguments=exact)), judge)
    return ruled(Verdict.ROUNDED, "the arguments are rounded") if ruling.finding.verdict in RIGHT else ruling


def judge_independence(claim: Claim, judge: Judge) -> Ruling:
    """Under stated laws: the joint density is the product of the two, for every value."""
    left, right, given = items_of(claim.left), items_of(claim.right), claim.link.right.given
    product = t.Mul((t.Density(left, given), t.Density(right, given)))
    ruling = judge(_equation(claim, claim.model, t.Density(left + right, given), product))
    ruling = replace(ruling, finding=replace(ruling.finding, value=None))
    if ruling.finding.verdict is not Verdict.WRONG:
        return ruling
    names = models.open_names(claim.model, models.resolve(claim.model, t.Density(left + right, given)))
    if (names & set(claim.model.parameters)) - claim.context.settings.keys() or claim.link.is_supposed:
        return ruled(Verdict.GIVEN, "an assumption: it does not hold for all valid values of the parameters")
    return reworded(ruling, before="the joint law is not the product of the two")


def judge_proportion(claim: Claim, judge: Judge) -> Ruling:
    """`f(y | x) \\propto g`: the ratio of the sides is the same at two values of what the density is of."""
    subject = claim.link.head or claim.left
    events = subject.events if isinstance(subject, t.Density | t.Probability) else ()
    values = [event.right if isinstance(event, t.Compare) else event for event in events]
    names = {name for value in values for name in t.free_names(value)} - claim.model.variables.keys()
    names = (
        names or t.free_names(claim.right)
        if not contains(subject, t.Query) and len(t.free_names(claim.right)) == 1
        else names
    )
    if not names or is_closed(claim.left) or not all(names & t.free_names(side) for side in claim.sides):
        return ruled(Verdict.GIVEN, "a proportion that does not say what varies")
    left, right = (models.resolve(claim.model, side) if claim.model.factors else side for side in claim.sides)
    others = {name: t.Name(name + "_prime") for name in names}
    crossed = t.Mul((left, substitute(right, others))), t.Mul((substitute(left, others), right))
    ruling = judge(_equation(claim, claim.model, *crossed))
    ruling = replace(ruling, finding=replace(ruling.finding, value=None), condition=None)
    if ruling.finding.verdict is not Verdict.WRONG:
        return ruling
    reason = f"the ratio of the sides varies with {', '.join(sorted(names))}"
    is_sure = claim.model.factors and contains(claim.left, t.Query)
    return Ruling(
        replace(
            ruling.finding,
            verdict=Verdict.WRONG
            if is_sure
            else Verdict.GIVEN
            if contains(claim.left, t.Query | t.Apply)
            else Verdict.DOUBTFUL,
            reason=reason,
        )
    )
