"""Algebra whose letters are matrices. Their shapes are not stated, so each likely assignment is tried."""

import random
import re
from fractions import Fraction

from symmnar.checker.claim import Claim, ruled, worst
from symmnar.checker.entries import entrywise
from symmnar.checker.link import Ruling
from symmnar.checker.numbers import compare_numbers
from symmnar.checker.opaque import is_veiled
from symmnar.checker.routes import Routes
from symmnar.checker.shapes import has_transpose
from symmnar.errors import SymmnarError
from symmnar.model.description import NO_MODEL
from symmnar.syntax.notation import substitute
from symmnar.syntax.notation import tree as t
from symmnar.syntax.notation.tree import Node
from symmnar.verdict import RIGHT, Verdict

_IDENTITY = re.compile(r"I(_bf)?(_[nmpk])?")
_SCALAR = re.compile(r"[nkc]|(sigma|lambda|tau).*|\[.*")
_SIZE = 3


def matrix_names(claim: Claim) -> set[str]:
    """The names that may be matrices or vectors: capitals, bold letters and whatever is transposed."""
    if not claim.link.has_matrices:
        return set()
    calls = (part for side in claim.sides for part in t.walk(side) if isinstance(part, t.Call))
    operands = (call.arguments[0] for call in calls if call.function in ("transpose", "det", "trace"))
    names = claim.names
    transposed = {name for operand in operands for name in t.free_names(operand) if not is_veiled(name)}
    return transposed | {name for name in names if name[0].isupper() or "_bf" in name}


def multiplies_matrices(claim: Claim) -> bool:
    names = matrix_names(claim)
    parts = list(t.walk(t.Tuple(claim.sides))) if names else []
    products = ([f for f in part.factors if t.free_names(f) & names] for part in parts if isinstance(part, t.Mul))
    is_transposed = bool(names) and any(map(has_transpose, claim.sides))
    return is_transposed or any(sum(not isinstance(f, t.Probability) for f in factors) > 1 for factors in products)


def as_scalars(node: Node) -> Node:
    """The same side for 1 by 1 matrices."""
    if isinstance(node, t.Name) and _IDENTITY.fullmatch(node.id):
        return t.number(1)
    if isinstance(node, t.Call) and node.function in ("transpose", "det", "trace"):
        return as_scalars(node.arguments[0])
    return t.map_children(node, as_scalars)


def in_order(node: Node, names: set[str]) -> Node:
    """Each product of matrices as one name that keeps their order, so that what is left does commute."""
    if not t.free_names(node) & names or isinstance(node, t.Name):
        return node
    if isinstance(node, t.Add | t.Neg):
        return t.map_children(node, lambda child: in_order(child, names))
    factors = node.factors if isinstance(node, t.Mul) else (node,)
    matrices = [factor for factor in factors if t.free_names(factor) & names]
    word = in_order(matrices[0], names) if len(matrices) == 1 and factors != (node,) else t.Name(f"[{matrices}]")
    return t.Mul((*(factor for factor in factors if factor not in matrices), word))


def on_random_matrices(claim: Claim, names: set[str]) -> Ruling:
    """For a link that holds of scalars."""
    letters = {name for name in claim.names if not _SCALAR.fullmatch(name)}
    shapes = [(names, True), (names, False), (names | letters, True)]
    general = [_holds(claim, which, columns=columns, symmetric=False) for which, columns in shapes]
    if True in general:
        return ruled(Verdict.TESTED, "it holds for random matrices")
    if False not in general:
        return ruled(Verdict.UNCHECKED, "it holds for numbers, but the shapes of its matrices could not be worked out")
    if any(_holds(claim, which, columns=columns, symmetric=True) for which, columns in shapes):
        return ruled(Verdict.GIVEN, "it holds if the matrices are symmetric")
    return ruled(Verdict.DOUBTFUL, "it holds for numbers, but not for matrices, which do not commute")


def _holds(claim: Claim, names: set[str], *, columns: bool, symmetric: bool) -> bool | None:
    """None if these shapes do not fit together."""
    generator = random.Random(0)

    def draw() -> Node:
        return t.number(Fraction(generator.randint(2, 99), 7))

    def value(name: str) -> Node:
        if name not in names:
            return draw()
        if _IDENTITY.fullmatch(name):
            return t.Matrix(tuple(tuple(t.number(i == j) for j in range(_SIZE)) for i in range(_SIZE)))
        if columns and name[0].islower():
            return t.Matrix(tuple((draw(),) for _ in range(_SIZE)))
        entries = {(i, j): draw() for i in range(_SIZE) for j in range(_SIZE)}
        return t.Matrix(
            tuple(tuple(entries[(j, i) if symmetric and j < i else (i, j)] for j in range(_SIZE)) for i in range(_SIZE))
        )

    every = sorted(claim.names)
    try:
        for _ in range(3):
            values = {name: value(name) for name in every}
            drawn = claim.between(*(substitute(side, values) for side in claim.sides))
            ruling = worst(compare_numbers(entry, Routes(NO_MODEL)) for entry in entrywise(drawn))
            if ruling.finding.verdict not in RIGHT:
                return False
    except SymmnarError:
        return None
    return True
