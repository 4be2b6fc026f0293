"""Which letters of a link are matrices or vectors: as the text declares, as their use forces, or by custom."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

from symmnar.kernel import Shape
from symmnar.reading.claim import Claim
from symmnar.reading.customs import Custom, custom
from symmnar.reading.facts import ARRAYS, NUMBERS, Sort, declarations
from symmnar.reading.shapes import Inference, Misfit
from symmnar.reading.uninterpreted import is_abstracted
from symmnar.syntax.notation import tree as t
from symmnar.syntax.notation.shapes import calls, names_in
from symmnar.syntax.notation.tree import Node
from symmnar.verdict import Hypothesis, Strength

Matrices = dict[t.Name, Shape | None]
_GIVEN_TO_THE_KERNEL = {
    "symmetric": {"symmetric"},
    "diagonal": {"diagonal"},
    "identity": {"identity"},
    "square": {"square"},
    "definite": {"symmetric", "positive"},
    "covariance": {"symmetric", "positive"},
}


def shows_matrices(claim: Claim) -> bool:
    link = t.Tuple(claim.sides)
    is_declared = any(claim.declared(_unprimed(name), *ARRAYS) for name in names_in(link))
    return claim.link.has_matrices or is_declared or bool(calls(link, "transpose", "trace", "det"))


def matrix_names(claim: Claim) -> list[t.Name]:
    """The names that are plainly no numbers."""
    if not shows_matrices(claim):
        return []
    operands = [call.arguments[0] for call in calls(t.Tuple(claim.sides), "transpose", "trace", "det")]
    alone = {*operands, *(part.base for part in operands if isinstance(part, t.Pow))}
    return [
        name
        for name in names_in(*claim.sides)
        if claim.declared(_unprimed(name), *ARRAYS)
        or (not claim.declared(name, *NUMBERS, Sort.EVENT) and (name in alone or _looks_like_array(name)))
    ]


def _looks_like_array(name: t.Name) -> bool:
    spelling = name.id.lstrip("[")
    if is_abstracted(name.id):
        return not spelling.startswith(("P(", "N(", "N_cal", "Corr", "SD")) and Custom.MATRIX.fits(spelling)
    return (Custom.MATRIX.fits(spelling) or Custom.VECTOR.fits(spelling)) and not Custom.SCALAR.fits(spelling)


def _unprimed(name: t.Name) -> t.Name:
    return t.Name(name.id.removesuffix("_prime")) if name.id.endswith("_prime") else name


def multiplies_matrices(claim: Claim) -> bool:
    """Whether the order or the shape of its letters may matter, as it does not in a density of a vector."""
    names = {name.id for name in matrix_names(claim)}
    parts = list(t.walk(t.Tuple(claim.sides))) if names else []
    products = ([f for f in part.factors if t.free_names(f) & names] for part in parts if isinstance(part, t.Mul))
    declared = {name.id for name in names_in(*claim.sides) if claim.declared(name, *ARRAYS)}
    spreads = (part for part in parts if isinstance(part, t.Pow) or (isinstance(part, t.Moment) and part.kind != "E"))
    return (
        bool(names and calls(t.Tuple(claim.sides), "transpose", "trace", "det"))
        or any(sum(not isinstance(f, t.Probability | t.Density) for f in factors) > 1 for factors in products)
        or any(t.free_names(part) & declared for part in spreads)
    )


def with_shapes(claim: Claim) -> tuple[Claim, Matrices]:
    """Of the assignments that fit together, the one that takes most letters for matrices, since it claims most."""
    if not (sure := matrix_names(claim)):
        return claim, {}
    primed = {
        name: t.Call("transpose", (_unprimed(name),)) for name in names_in(*claim.sides) if name != _unprimed(name)
    }
    primed = {} if _has_other_transposes(claim) else primed
    claim = claim.between(
        *(t.rewrite(side, lambda part: primed.get(part) if isinstance(part, t.Name) else None) for side in claim.sides)
    )
    sure = matrix_names(claim)
    is_bound = any(isinstance(part, t.Binder) and part.variable in sure for part in t.walk(t.Tuple(claim.sides)))
    for sorts in () if is_bound else _assignments(claim, sure):  # a derivative by a matrix is not worked out
        inference = Inference({name: _shape(claim, name, sort) for name, sort in sorts.items()})
        with suppress(Misfit):
            sides = inference.equate(*claim.sides)
            return claim.between(*sides).assuming(*_hypotheses(claim, sorts)), {**inference.shapes()}
    small = [
        name for name in names_in(*claim.sides) if not (claim.declared(name, *NUMBERS) or Custom.SCALAR.fits(name.id))
    ]
    return claim, dict.fromkeys([*sure, *small])


def _has_other_transposes(claim: Claim) -> bool:
    """Whoever writes `x^T` means another vector by `x'`. A prime after a bracket is set as a transpose, too."""
    return any(isinstance(call.arguments[0], t.Name) for call in calls(t.Tuple(claim.sides), "transpose"))


def _assignments(claim: Claim, sure: list[t.Name]) -> Iterator[dict[t.Name, Sort]]:
    """A letter's sort is open if the text is silent. At most two of those are taken for less than they might be."""
    declared = {name: found.sort for name in sure if (found := claim.declared(name, *ARRAYS))}
    numbers = {
        name for part in t.walk(t.Tuple(claim.sides)) for place in _places_of_numbers(part) for name in names_in(place)
    }
    small = [
        name
        for name in names_in(*claim.sides)
        if name not in sure
        and name not in numbers
        and not (claim.declared(name, *NUMBERS) or Custom.SCALAR.fits(name.id))
    ]
    capitals = [name for name in sure if name not in declared and Custom.MATRIX.fits(name.id.lstrip("["))]
    most = {**dict.fromkeys((*sure, *small), Sort.VECTOR), **dict.fromkeys(capitals, Sort.MATRIX), **declared}
    demotions: list[tuple[t.Name, Sort | None]] = [(name, None) for name in small]
    demotions += [
        (name, sort) for sort in (Sort.VECTOR, None) for name in capitals if not Custom.IDENTITY.fits(name.id)
    ]
    demotions = demotions[:14]
    groups = [
        (),
        *((one,) for one in demotions),
        *((a, b) for place, a in enumerate(demotions) for b in demotions[:place]),
    ]
    for group in (*groups, [(name, None) for name in small]):
        if sorts := {name: sort for name, sort in (most | dict(group)).items() if sort}:
            yield sorts


def _places_of_numbers(node: Node) -> list[Node]:
    match node:
        case t.Pow(_, exponent) | t.Div(_, t.Name() as exponent):
            return [exponent]
        case t.Series(lower=lower, upper=upper):
            return [end for end in (lower, upper) if end]
    return []


def _shape(claim: Claim, name: t.Name, sort: Sort) -> Shape:
    facts = declarations(claim.context.facts, name)
    properties = {kind for fact in facts for word in fact.properties for kind in _GIVEN_TO_THE_KERNEL.get(word, ())}
    if sort is Sort.MATRIX and not facts:
        properties |= {"identity"} if Custom.IDENTITY.fits(name.id) else set()
        properties |= {"symmetric", "positive"} if Custom.COVARIANCE.fits(name.id) else set()
    key = name.base or name.id
    size = next((fact.size for fact in facts if fact.size), (f"#{key} rows", f"#{key} columns"))
    if sort is Sort.VECTOR:
        size = ("1", size[0]) if any("row" in fact.properties for fact in facts) else (size[0], "1")
    if "identity" in properties and name.id[-1] in "nmpkd" and size[0][0] == "#":
        size = name.id[-1], name.id[-1]
    return Shape(*size, frozenset(properties if sort is Sort.MATRIX else ()))


def _hypotheses(claim: Claim, sorts: dict[t.Name, Sort]) -> Iterator[Hypothesis]:
    for name, sort in sorts.items():
        facts = declarations(claim.context.facts, name)
        yield from (fact for fact in facts if fact.sort in ARRAYS or fact.properties)
        special = next((kind for kind in (Custom.IDENTITY, Custom.COVARIANCE) if kind.fits(name.id)), None)
        if special and sort is Sort.MATRIX and not facts:
            yield special.hypothesis(name.id)
        elif not claim.declared(name, *ARRAYS):
            yield Hypothesis(f"{name.id} is a {sort.name.lower()}", Strength.USE)


def as_symmetric(matrices: Matrices) -> Matrices | None:
    """With each square matrix symmetric, if that changes any."""
    square = {name: shape for name, shape in matrices.items() if shape and shape.columns != "1" != shape.rows}
    labels = sorted(
        {label for shape in square.values() for label in (shape.rows, shape.columns)}, key=lambda label: label[0] == "#"
    )
    if not square or None in matrices.values() or sum(label[0] != "#" for label in labels) > 1:
        return None

    def changed(name: t.Name, shape: Shape) -> Shape:
        rows, columns = (labels[0] if label in labels else label for label in (shape.rows, shape.columns))
        return replace(
            shape,
            rows=rows,
            columns=columns,
            properties=shape.properties | ({"symmetric"} if name in square else set()),
        )

    return {name: shape and changed(name, shape) for name, shape in matrices.items()}


def as_numbers(node: Node, matrices: Matrices) -> Node:
    """The same side for 1 by 1 matrices."""
    if isinstance(node, t.Name) and (shape := matrices.get(node)) and "identity" in shape.properties:
        return t.number(1)
    if isinstance(node, t.Call) and node.function in ("transpose", "det", "trace"):
        return as_numbers(node.arguments[0], matrices)
    return t.map_children(node, lambda child: as_numbers(child, matrices))


def commuting_capitals(claim: Claim) -> Iterator[Hypothesis]:
    """Where nothing shows matrices, capitals that are multiplied together are taken for numbers."""
    for part in t.walk(t.Tuple(claim.sides)):
        factors = part.factors if isinstance(part, t.Mul) else ()
        names = {
            n.id: None
            for f in factors
            for n in names_in(f)
            if _looks_like_array(n) and not is_abstracted(n.id) and not claim.declared(n, *NUMBERS, Sort.RANDOM)
        }
        if len(names) > 1:
            yield custom(f"{', '.join(sorted(names))} are numbers, and not matrices")
            return
