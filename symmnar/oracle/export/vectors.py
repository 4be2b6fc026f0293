"""Test vectors: points, exact values and 30 digits, for code in any language."""

import json
import math
from collections.abc import Iterator
from fractions import Fraction
from itertools import islice

import sympy

from symmnar import exact, numeric
from symmnar.answer import quantity
from symmnar.errors import Undecided, Undefined
from symmnar.model.terms import value_text
from symmnar.notation import to_plain
from symmnar.oracle.balls import at_point
from symmnar.oracle.calling import native
from symmnar.oracle.formula import Formula
from symmnar.oracle.truth import Case

DIGITS = 30
_COUNTS = (40, 20, 4)  # by how deeply the integrals nest
_LONGEST_EXACT = 2000  # characters


def vectors(formula: Formula) -> tuple[str, int]:
    """The JSON text, and how many vectors it holds."""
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
    return json.dumps(document, indent=2) + "\n", len(found)


def _vectors(formula: Formula, most: int) -> Iterator[dict[str, object]]:
    seen = set()
    for case in filter(None, map(formula.case, range(most))):
        if (key := tuple(case.point[name] for name in formula.names)) not in seen:
            seen.add(key)
            try:
                yield _vector(formula, case)
            except (Undefined, Undecided):
                continue


def _vector(formula: Formula, case: Case) -> dict[str, object]:
    point = {name: case.point[name] for name in formula.names}
    if not formula.nesting:  # the formula also gives numbers where its sum or integral diverges
        exact.evaluate(formula.description, formula.quantity, case.point)
    value = at_point(formula.stable, point)
    value = (-sympy.oo if case.value.is_zero() else sympy.log(value)) if formula.is_log else value
    text = quantity(value, formula.description).exact if numeric.has_closed_form(value) else None
    is_double = math.isfinite(case.double) and (case.double != 0 or value == 0)
    digits = "-Infinity" if value.is_infinite else numeric.digits(value, DIGITS)
    return {
        "point": {name: native(item, formula.space.is_whole(name)) for name, item in point.items()},
        "exact_point": {name: value_text(item) for name, item in point.items() if isinstance(item, Fraction)},
        "exact": text if text and len(text) <= _LONGEST_EXACT else None,
        "value": float(digits) if is_double else None,
        "digits": digits,
    }
