"""Writing code for a question, and holding it to the oracle before anyone else does."""

from collections.abc import Mapping, Sequence
from textwrap import wrap

from symmnar.errors import Undecided
from symmnar.model import Description
from symmnar.oracle.calling import native
from symmnar.oracle.explaining import arguments_text
from symmnar.oracle.export.languages import NUMPY, Language, R
from symmnar.oracle.export.lowering import lower
from symmnar.oracle.export.printing import source
from symmnar.oracle.export.result import Details, Export
from symmnar.oracle.export.running import run_numpy, run_r
from symmnar.oracle.export.vectors import vectors
from symmnar.oracle.formula import ReferenceFormula, ReferenceQuestion, formula_for
from symmnar.oracle.naming import identifiers
from symmnar.oracle.truth import Accuracy, ReferenceCase
from symmnar.routes.exact import algebra
from symmnar.syntax.notation import to_plain
from symmnar.syntax.notation.tree import Node

_STABLE = Accuracy(1e-9, stable=True)
_MOST_MODEL_LINES = 60
_WIDTH = 100


def export(description: Description, tree: Node, settings: Mapping[str, Node], target: str) -> Export:
    """Of a resolved tree. Raises Undecided rather than give code that fails its check."""
    formula = formula_for(ReferenceQuestion.of(description, tree, settings))
    if target == "json":
        check = "The values are of a formula on which the exact and the numeric route agree."
        return Export.of(vectors(formula), Details(target, {name: name for name in formula.names}, True, check))
    language = NUMPY if target == "numpy" else R
    code, words = _code(formula, language)
    cases = formula.cases(seed=0)
    columns = [[native(case.point[name], False) for case in cases] for name in formula.names]
    results = run_numpy(code, columns) if language is NUMPY else run_r(code, columns)
    if results is None:
        _check(formula, cases, run_numpy(_code(formula, NUMPY)[0], columns))
        check = "Not run, since Rscript is not installed. The same steps in NumPy agree with the exact value."
    else:
        check = _check(formula, cases, results)
    details = Details(target, {words[name]: name for name in formula.names}, results is not None, check)
    return Export.of(f"{_header(formula, details)}\n\n{code}", details)


def _code(formula: ReferenceFormula, language: Language) -> tuple[str, dict[str, str]]:
    words, ranges = identifiers(formula.names, language.reserved), formula.space.ranges
    symbols = {algebra.symbol(name): words[name] for name in formula.names}
    labels = [
        symbol
        for symbol in symbols
        if symbol.name in ranges and any(isinstance(value, str) for value in ranges[symbol.name].values or ())
    ]
    routines = lower(formula.stable, list(symbols), algebra.Known(formula.region.domains()), is_log=formula.is_log)
    return source(routines, language, symbols, labels), words


def _check(formula: ReferenceFormula, cases: Sequence[ReferenceCase], results: Sequence[float]) -> str:
    """A sentence on how well the code did, if it passes what is asked of anyone's."""
    trials = zip(cases, results, strict=True)
    rough = [(case, result) for case, result in trials if not case.accepts(result, _STABLE) and formula.has_value(case)]
    for case, result in rough:
        if not case.accepts(result, Accuracy(formula.truth.rtol)):
            raise Undecided(
                f"the code for {to_plain(formula.question.tree)} gives {result!r} at {_where(formula, case)}, where "
                f"the truth is {case.double!r}, so it is not written; `--to json` gives test vectors"
            )
    if not rough:
        where = f" at {len(cases)} points, far tails among them" if formula.names else ""
        return f"Agrees with the exact value{where}, to 9 digits or as many as rounding the arguments leaves."
    case, result = max(rough, key=lambda trial: trial[0].error(trial[1]))
    return (
        f"Agrees with the exact value to 9 digits at {len(cases) - len(rough)} of {len(cases)} points. At the others "
        f"its terms cancel; at worst it gives {result:.10g} for {case.double:.10g}, at {_where(formula, case)}."
    )


def _where(formula: ReferenceFormula, case: ReferenceCase) -> str:
    return arguments_text({name: native(case.point[name], formula.space.is_whole(name)) for name in formula.names})


def _header(formula: ReferenceFormula, details: Details) -> str:
    """The first two lines are ours, since Python reads a file's encoding from a comment there."""
    model = formula.description.text.strip().splitlines()
    lines = [
        "Written by `symmnar export`. It needs nothing of symmnar.",
        "",
        f"value({', '.join(details.arguments)}) is {to_plain(formula.question.tree)} under the model",
        *(f"    {line}" for line in model[:_MOST_MODEL_LINES]),
        *["    ..."] * (len(model) > _MOST_MODEL_LINES),
        *(f"with {name} = {to_plain(value)}" for name, value in formula.question.settings),
        *(f"{word} is {name}" for word, name in details.arguments.items() if word != name),
        *wrap(details.check, _WIDTH),
    ]
    printable = ("".join(letter if letter.isprintable() else " " for letter in line) for line in lines)
    return "\n".join(f"# {line}".rstrip() for line in printable)
