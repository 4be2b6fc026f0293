"""Holding a function, or a gradient, to a question about a model."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from symmnar.errors import InputError
from symmnar.model import open_names
from symmnar.oracle.calling import Function, Subject
from symmnar.oracle.explaining import mismatch
from symmnar.oracle.formula import Formula, Question, formula_for
from symmnar.oracle.judging import judge
from symmnar.oracle.naming import meaning
from symmnar.oracle.truth import Standard
from symmnar.syntax.notation import to_plain
from symmnar.syntax.notation.tree import Derivative, Name


@dataclass(frozen=True)
class Options:
    seed: int = 0
    points: int | None = None
    rtol: float | None = None
    atol: float = 0
    stable: bool = False
    vectorised: bool | None = None

    def __post_init__(self) -> None:
        if self.points is not None and self.points < 1:
            raise InputError(f"points must be at least 1, not {self.points}")
        if self.rtol is not None and not 0 < self.rtol < 1:
            raise InputError(f"rtol must be between 0 and 1, not {self.rtol}")
        if not 0 <= self.atol < math.inf:
            raise InputError(f"atol must be 0 or more, not {self.atol}")

    def standard(self, formula: Formula) -> Standard:
        return Standard(self.rtol or formula.truth.rtol, self.stable, self.atol)


def hold(formula: Formula, subject: Subject, options: Options) -> None:
    """Raises Mismatch."""
    cases = formula.cases(options.seed, options.points)
    if failure := judge(formula, subject, cases, options.standard(formula)):
        raise mismatch(formula, subject, failure)


def match_function(code: Callable[..., Any], question: Question, options: Options) -> None:
    function, question = _bound(code, question)
    formula = formula_for(question)
    function.require(formula.names, to_plain(question.tree))
    hold(
        formula, Subject(function.title, function, function.spelt, formula.space.is_whole, options.vectorised), options
    )


def match_gradient(code: Callable[..., Any], question: Question, wrt: Sequence[str] | None, options: Options) -> None:
    function, question = _bound(code, question)
    whole = formula_for(question)
    function.require(whole.names, to_plain(question.tree))
    description = question.description
    if wrt is None:
        names = [name for name in function.spelt if name in description.parameters and name not in description.integers]
    else:
        names = [_argument(function, word) for word in wrt]
    if not names:
        raise InputError(f"{function.title} takes no parameter of the model; say with wrt= what the gradient is in")
    for position, name in enumerate(names):
        formula = formula_for(replace(question, tree=Derivative(Name(name), question.tree)))
        entry = partial(_entry, function, [function.spelt[name] for name in names], position)
        hold(formula, Subject(function.title, entry, function.spelt, formula.space.is_whole, False), options)


def _bound(code: Callable[..., Any], question: Question) -> tuple[Function, Question]:
    """The function, and the question with values for whatever other parameters of the model it takes."""
    names = open_names(question.description, question.tree)
    function = Function(code, sorted(names), question.description.parameters)
    return function, replace(question, extra=frozenset(function.spelt.keys() - names))


def _argument(function: Function, word: str) -> str:
    own = {argument: name for name, argument in function.spelt.items()}
    if name := own.get(word) or meaning(word, function.spelt):
        return name
    raise InputError(f"wrt names {word}, which is no argument of {function.title}")


def _entry(function: Function, arguments: Sequence[str], position: int, values: Mapping[str, Any]) -> Any:
    gradient = function(values)
    if isinstance(gradient, Mapping):
        return gradient[
            next((key for key in gradient if meaning(key, arguments) == arguments[position]), arguments[position])
        ]
    entries = list(gradient) if getattr(gradient, "ndim", isinstance(gradient, Sequence)) else [gradient]
    if len(entries) != len(arguments):
        raise TypeError(f"it returned {len(entries)} values, not one for each of {', '.join(arguments)}")
    return entries[position]
