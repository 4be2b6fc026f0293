"""Algebra and calculus with no model to say what the letters range over."""

import re
from collections.abc import Callable
from dataclasses import replace
from fractions import Fraction

from symmnar.checker import data_sums, identity, matrices, sampling
from symmnar.checker.claim import Claim, reworded, ruled, worst
from symmnar.checker.conditions import judge_condition
from symmnar.checker.link import Ruling
from symmnar.checker.numbers import compare_numbers
from symmnar.checker.opaque import is_veiled, veiled, without_antiderivatives
from symmnar.checker.rewriting import blame
from symmnar.checker.routes import At, Routes
from symmnar.checker.shapes import contains, is_closed, is_term
from symmnar.errors import SymmnarError, Undecided, Undefined
from symmnar.model.description import NO_MODEL
from symmnar.routes.exact.algebra import Domain
from symmnar.syntax.notation import substitute, to_plain
from symmnar.syntax.notation import tree as t
from symmnar.syntax.notation.tree import ELLIPSIS
from symmnar.verdict import RIGHT, Finding, Verdict

_CUSTOMARILY_POSITIVE = re.compile(r"(sigma|s|n|N|lambda|tau|p|q|SE|SD)(?![a-zA-Z]).*|\[(Var|SD|P|f|p)\b.*")
_PIECEWISE = ("abs", "sqrt", "min", "max", "sign")
_LENGTHS = (2, 3, 4)


def _any_real(name: str) -> Domain:
    return sampling.between(Fraction(0) if _CUSTOMARILY_POSITIVE.fullmatch(name) else None, None)


_RANGES: dict[str, Callable[[str], Domain]] = {
    "": _any_real,
    "for positive values": lambda _: sampling.between(Fraction(0), None),
    "for values between 0 and 1": lambda _: sampling.between(Fraction(0), Fraction(1)),
    "for values above 1": lambda _: sampling.between(Fraction(1), None),
}


def judge_symbolic(claim: Claim) -> Ruling:
    written = replace(claim, model=NO_MODEL)
    if claim.is_first and _is_definition(claim):
        return _equation(written, "a definition")
    sides = without_antiderivatives(*(data_sums.with_limits(veiled(side)) for side in claim.sides))
    if sides is None:
        raise Undecided("antiderivatives in more than one variable")
    claim = written.between(*sides)
    if not claim.is_equality:
        return _judge_inequality(claim, written)
    names = matrices.matrix_names(claim)
    if names and (ruling := _attempt(claim.between(*(matrices.in_order(side, names) for side in claim.sides)))):
        return ruling
    scalar = claim.between(*map(matrices.as_scalars, claim.sides)) if names else claim
    if not _may_be_identity(scalar):
        return _equation(written)
    ruling = _judge_identity(scalar)
    if ruling.finding.verdict in RIGHT:
        return matrices.on_random_matrices(claim, names) if names else ruling
    return _judge_failure(scalar, written, ruling, has_matrices=bool(names))


def _is_definition(claim: Claim) -> bool:
    """A lone term set equal to something that does not mention it."""
    parts = t.children(claim.left) if isinstance(claim.left, t.Mul | t.Pow) else [claim.left]
    inside = set(t.walk(claim.right))
    return claim.sign == "=" and is_term(claim.left) and not any(part in inside for part in parts if is_term(part))


def _equation(claim: Claim, reason: str = "an equation or a definition") -> Ruling:
    if any(ELLIPSIS in t.walk(side) for side in claim.sides) and reason != "a definition":
        return ruled(Verdict.UNCHECKED, "could not tell which terms the dots stand for")
    is_plain = claim.sign != "approx" and not any(
        contains(side, t.Apply | t.Query | t.Label | t.Binder) for side in claim.sides
    )
    condition = t.Compare(claim.sign, *claim.sides) if is_plain else None  # type: ignore[arg-type]
    return Ruling(Finding(Verdict.GIVEN, reason if claim.sign != "approx" else "an approximation"), condition=condition)


def _may_be_identity(claim: Claim) -> bool:
    """A name that stands just once in the link cannot cancel, unless it is multiplied by 0 or lost to an operator."""
    parts = [part for side in claim.sides for part in t.walk(side)]
    if any(isinstance(part, t.Binder) or part in (t.number(0), t.number(1)) for part in parts):
        return True
    names = [part.id for part in parts if isinstance(part, t.Name)]
    return all(names.count(name) > 1 for name in names)


def _attempt(claim: Claim) -> Ruling | None:
    """The ruling if the link holds, and otherwise nothing."""
    try:
        ruling = _judge_identity(claim) if _may_be_identity(claim) else None
    except SymmnarError:
        return None
    return ruling if ruling and ruling.finding.verdict in RIGHT else None


def _judge_identity(claim: Claim) -> Ruling:
    if not any(data_sums.data_sums(claim.sides)):
        return _over_ranges(claim)
    claim = claim.between(*data_sums.with_means(claim.sides))
    names = data_sums.lengths_of(claim.sides)
    rulings = []
    for length in _LENGTHS if names else _LENGTHS[:1]:
        lengths = {name: length + place for place, name in enumerate(names)}
        ruling = _over_ranges(claim.between(*(data_sums.written_out(side, lengths) for side in claim.sides)))
        if ruling.finding.verdict not in RIGHT:
            return reworded(
                ruling, before="for " + ", ".join(f"{name}={n}" for name, n in lengths.items()) if names else ""
            )
        rulings.append(replace(ruling, finding=replace(ruling.finding, value=None)))
    ruling = worst(rulings)
    if names and ruling.finding.verdict is Verdict.PROVED and not _holds_by_linearity(claim):
        return reworded(ruling, Verdict.TESTED, before=f"it holds for sums of up to {_LENGTHS[-1]} terms")
    return ruling


def _holds_by_linearity(claim: Claim) -> bool:
    try:
        return identity.proves(claim.between(*map(data_sums.by_linearity, claim.sides)), Routes(NO_MODEL))
    except SymmnarError:
        return False


def _over_ranges(claim: Claim) -> Ruling:
    """Right if it holds wherever both sides have values; `given` if only in one range; wrong if in none."""
    names = claim.names
    if not names:
        return compare_numbers(claim, Routes(NO_MODEL))
    counts, provisos = sampling.counting_names(claim.sides), claim.context.provisos
    is_in_pieces = any(
        isinstance(part, t.Call) and part.function in _PIECEWISE for part in t.walk(t.Tuple(claim.sides))
    )
    failures = identity.TESTING_POINTS if is_in_pieces else 2
    failure: tuple[Routes, At, int] | None = None
    is_partial = False
    held: tuple[Routes, list[At]] | None = None
    for words, range_of in _RANGES.items():
        domains = {
            name: sampling.between(Fraction(0), None, integer=True) if name in counts else range_of(name)
            for name in names
        }
        routes = Routes(NO_MODEL, domains=sampling.narrowed(domains, provisos))
        points = sampling.points(routes.domains, [{}] * identity.TESTING_POINTS, claim.sides, provisos)
        try:
            is_proved = identity.proves(claim, routes)
        except Undefined:
            continue
        trial = identity.Trial() if is_proved else identity.trial(claim, routes, points, failures=failures)
        is_partial |= bool(trial.failed and len(trial.held) > 1 and not counts)
        if trial.failed:
            failure = failure or (routes, *trial.failed[0])
        elif failure and (is_proved or len(trial.held) >= identity.CONFIRMING_POINTS):
            return ruled(Verdict.GIVEN, f"it holds only {words}")
        elif is_proved:
            return identity.confirmed(claim, routes, points, Verdict.PROVED, words)
        elif held is None or len(trial.held) > len(held[1]):
            held = (routes, trial.held)
    if is_partial:
        return ruled(Verdict.GIVEN, "it holds only for some values")
    if failure and not (held and len(held[1]) >= identity.CONFIRMING_POINTS):
        return identity.refuted(claim, *failure)
    if failure or held is None:
        raise Undecided("could not tell for which values it is meant")
    return identity.confirmed(claim, *held, Verdict.TESTED, "no proof was found")


def _judge_failure(claim: Claim, written: Claim, ruling: Ruling, *, has_matrices: bool) -> Ruling:
    if ruling.finding.verdict is Verdict.GIVEN:
        return ruling
    if any(is_veiled(name) for side in claim.sides for name in t.free_names(side)):
        ruling = replace(ruling, finding=replace(ruling.finding, value=None))
    if claim.sign == "approx" or any(ELLIPSIS in t.walk(side) for side in written.sides):
        return _equation(written)
    if needed := _needed_convention(claim):
        return ruled(Verdict.GIVEN, f"it holds only if {needed}")
    if any(map(t.is_antiderivative, t.walk(written.left))):
        constants = {name: t.number(0) for name in "Cc" if name not in t.free_names(written.left)}
        claim = claim.between(veiled(written.left), veiled(substitute(written.right, constants)))
    verdict = blame(claim)
    if verdict is Verdict.GIVEN or any(map(is_closed, written.sides)):
        return _equation(written)
    if needed := _needed_condition(claim):
        return ruled(Verdict.GIVEN, f"it holds only if {needed}")
    if verdict is Verdict.DOUBTFUL:
        return reworded(ruling, verdict, after="it may be an equation to solve")
    if has_matrices:
        return reworded(ruling, Verdict.DOUBTFUL, after="it may rest on a property of these matrices")
    if tied := data_sums.tied_names(claim.sides):
        return reworded(ruling, Verdict.DOUBTFUL, after=f"it may rest on what {tied[0]} stands for")
    for words, sides in data_sums.special_data(claim.sides):
        if _attempt(claim.between(*sides)):
            return reworded(ruling, Verdict.DOUBTFUL, after=f"it holds if {words}")
    return ruling


def _needed_convention(claim: Claim) -> str | None:
    """The convention `q = 1 - p`, if it holds under that."""
    names = claim.names
    pairs = {name: "p" + name[1:] for name in sorted(names) if name[0] == "q" and "p" + name[1:] in names}
    complements = {q: t.Add((t.number(1), t.Neg(t.Name(p)))) for q, p in pairs.items()}
    if pairs and _attempt(claim.between(*(substitute(side, complements) for side in claim.sides))):
        return " and ".join(f"{q} = 1 - {p}" for q, p in pairs.items())
    return None


def _needed_condition(claim: Claim) -> str | None:
    """An earlier equation of the paragraph under which it holds."""
    names = claim.names
    for condition in reversed(claim.context.conditions):
        try:
            if t.free_names(condition) & names and identity.proves(claim, Routes(NO_MODEL, conditions=[condition])):
                return to_plain(condition)
        except SymmnarError:
            continue
    return None


def _judge_inequality(claim: Claim, written: Claim) -> Ruling:
    """Proved if it holds for all real values. Otherwise it is a condition, for nothing says what the letters are."""
    is_simple = not any(map(is_term, claim.sides)) and not any(contains(side, t.Binder) for side in claim.sides)
    try:
        if is_simple and (ruling := judge_condition(claim, Routes(NO_MODEL))).finding.verdict is Verdict.PROVED:
            return ruling
    except (Undecided, Undefined):
        pass
    return _equation(written, "a condition")
