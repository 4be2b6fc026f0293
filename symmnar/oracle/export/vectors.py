"""Test vectors: points, exact values and 30 digits, for code in any language."""

import json
import math
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain, islice

import sympy

from symmnar.errors import LimitError, Undecided, Undefined
from symmnar.kernel import quantity
from symmnar.model.terms import value_text
from symmnar.oracle.calling import native
from symmnar.oracle.export.validity import valid_cases
from symmnar.oracle.formula import ReferenceFormula
from symmnar.oracle.truth import ReferenceCase
from symmnar.routes import exact
from symmnar.routes.exact import enclosures
from symmnar.syntax.notation import to_plain

DIGITS = 30
_COUNTS = (40, 20, 4)  # by how deeply the integrals nest
_LONGEST_EXACT = 2000  # characters


def vectors(formula: ReferenceFormula) -> str:
    count = _COUNTS[formula.nesting] if formula.names else 1
    found = list(islice(_vectors(formula, 4 * count), count))
    if not found:
        raise Undecided(f"found no point at which {to_plain(formula.question.tree)} has a value")
    document = {
        "expression": to_plain(formula.question.tree),
        "model": formula.description.text.strip(),
        "at": {name: to_plain(value) for name, value in formula.question.settings},
        "arguments": formula.names,
        "vectors": found,
    }
    return json.dumps(document, indent=2) + "\n"


def _vectors(formula: ReferenceFormula, most: int) -> Iterator[dict[str, object]]:
    seen = set()
    drawn = filter(None, map(formula.case, range(most)))
    edges = formula.edge_cases[: most // 12]  # a third of the vectors at most
    for case in valid_cases(formula, chain(islice(drawn, 1), edges, drawn)):
        if (key := tuple(case.point[name] for name in formula.names)) not in seen:
            seen.add(key)
            try:
                yield _vector(formula, case)
            except (Undefined, Undecided):
                continue


def _vector(formula: ReferenceFormula, case: ReferenceCase) -> dict[str, object]:
    point, digits = {name: case.point[name] for name in formula.names}, formula.truth.digits(case, DIGITS)
    is_double = math.isfinite(case.double) and (case.double != 0 or digits == "0")
    return {
        "point": {name: native(value, formula.space.is_whole(name)) for name, value in point.items()},
        "exact_point": {name: value_text(value) for name, value in point.items()},
        "exact": _exact(formula, case),
        "value": float(digits) if is_double else None,
        "digits": digits,
    }


def _exact(formula: ReferenceFormula, case: ReferenceCase) -> str | None:
    """Worked out afresh, which raises Divergent where the formula gives a number for an integral that has none."""
    if not formula.nesting:
        with suppress(LimitError, Undecided):
            value = exact.evaluate(formula.description, formula.quantity, case.point)
            value = (sympy.log(value) if value != 0 else -sympy.oo) if formula.is_log else value
            text = quantity(value, formula.description).exact if enclosures.has_closed_form(value) else None
            return text if text and len(text) <= _LONGEST_EXACT else None
    return None
