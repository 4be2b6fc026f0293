"""The syntax tree that every layer reads.

Nodes are immutable and hashable. They compare by meaning: positions and printed digits are kept but not compared.
They have no slots, which would make sending them to a worker several times as slow.
"""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, fields
from fractions import Fraction
from typing import Any, Literal

Sign = Literal["=", "!=", "<", "<=", ">", ">="]

# The functions that a Call may name, with their numbers of arguments (None: one or more).
FUNCTIONS: Mapping[str, tuple[int, ...] | None] = {
    **dict.fromkeys(("sqrt", "abs", "exp", "expit", "logit", "factorial", "floor", "ceil", "sign"), (1,)),
    **dict.fromkeys(("sin", "cos", "tan", "arcsin", "arccos", "arctan", "sinh", "cosh", "tanh"), (1,)),
    **dict.fromkeys(("Gamma", "digamma", "zeta", "erf", "erfc", "det", "trace", "transpose"), (1,)),
    "root": (2,),  # radicand, degree; an odd root of a negative number is real
    "log": (1, 2),  # argument, base
    "binom": (2,),
    "Beta": (2,),
    "Phi": (1, 3),  # z, or y, mean, variance
    "phi": (1, 3),
    "qnorm": (1,),  # quantiles take the lower-tail probability, then the degrees of freedom
    "qt": (2,),
    "qchisq": (2,),
    "lowergamma": (2,),  # shape, limit; not regularised
    "uppergamma": (2,),
    "betainc": (3,),  # a, b, limit; regularised
    "min": None,
    "max": None,
}


@dataclass(frozen=True)
class Node:
    offset: int = field(default=0, kw_only=True, compare=False, repr=False)  # where it starts in the parsed text


@dataclass(frozen=True)
class Number(Node):
    """An exact number. A printed one is never negative and remembers its `text` and the `unit` of its last digit."""

    value: Fraction
    text: str = field(default="", compare=False, repr=False)
    unit: Fraction | None = field(default=None, compare=False, repr=False)

    def __hash__(self) -> int:
        return hash(self.value.as_integer_ratio())  # a Fraction's own hash takes a modular inverse


@dataclass(frozen=True)
class Constant(Node):
    name: Literal["pi", "e", "oo"]


@dataclass(frozen=True)
class Name(Node):
    """A variable, parameter or bound name, spelt one way: `Y1`, `delta`, `Y_obs`, `x_bar`, `x_i`.

    Where the subscript is not a plain number (`x_i`, `Y[t-1]`), `base` and `index` keep its parts, and `substitute`
    turns it into `x3` once the index is known.
    """

    id: str
    base: str = field(default="", compare=False, repr=False)
    index: tuple[Node, ...] = field(default=(), compare=False, repr=False)


@dataclass(frozen=True)
class Label(Node):
    """A worded value of a finite variable (`low`), or words in an event (`P(\\text{no sixes})`)."""

    text: str


@dataclass(frozen=True)
class Add(Node):
    terms: tuple[Node, ...]  # a - b is Add((a, Neg(b)))


@dataclass(frozen=True)
class Neg(Node):
    operand: Node


@dataclass(frozen=True)
class PlusMinus(Node):
    """A term after `\\pm`. The checker splits it into its two signs, so no route evaluates one."""

    operand: Node


@dataclass(frozen=True)
class Mul(Node):
    factors: tuple[Node, ...]  # in the order written, which matters for matrices


@dataclass(frozen=True)
class Div(Node):
    numerator: Node
    denominator: Node


@dataclass(frozen=True)
class Pow(Node):
    base: Node
    exponent: Node


@dataclass(frozen=True)
class Call(Node):
    function: str  # a key of FUNCTIONS
    arguments: tuple[Node, ...]


@dataclass(frozen=True)
class Apply(Node):
    """A function that the notation does not define: `g(x)`, a `let` name, `Normal(0, sd=2)`, `like(R=1)`."""

    head: Name
    arguments: tuple[Node, ...]
    given: tuple[Node, ...] = ()


@dataclass(frozen=True)
class Series(Node):
    """A sum or product over `variable`: from `lower` to `upper`, in the Set `over`, or with neither over all values."""

    operator: Literal["sum", "product"]
    variable: Name
    body: Node
    lower: Node | None = None
    upper: Node | None = None
    over: Node | None = None


@dataclass(frozen=True)
class Integral(Node):
    """Without limits, it runs over the whole line if the body holds a density, and is an antiderivative otherwise."""

    variable: Name
    body: Node
    lower: Node | None = None
    upper: Node | None = None


@dataclass(frozen=True)
class Derivative(Node):
    variable: Name
    body: Node
    order: int = 1
    is_partial: bool = field(default=False, compare=False, repr=False)


@dataclass(frozen=True)
class Limit(Node):
    variable: Name
    body: Node
    point: Node


@dataclass(frozen=True)
class Aggregate(Node):
    """An operator over something that is only named: `\\sum_{x \\in D}`, `\\int_A`, `E_{q(z)}`, `\\max_\\theta`.

    No route evaluates one, and its variables count as free. `over` is the set, or the law of a mean, or a condition,
    or None for every value. The variables may hold dots, and for `E_q` there are none.
    """

    operator: Literal["sum", "product", "integral", "mean", "max", "min", "argmax", "argmin"]
    variables: tuple[Node, ...]
    over: Node | None
    body: Node


@dataclass(frozen=True)
class Tuple(Node):
    items: tuple[Node, ...]  # (a, b) or [a, b]


@dataclass(frozen=True)
class Set(Node):
    items: tuple[Node, ...]  # in {0: 0.2, 5: 0.8} each item is a Tuple of key and value


@dataclass(frozen=True)
class Matrix(Node):
    rows: tuple[tuple[Node, ...], ...]  # a matrix environment, or [[a, b], [c, d]]


@dataclass(frozen=True)
class Compare(Node):
    """`a < Y < b` is an And of two of these, and `Y in {0, 5}` an Or."""

    sign: Sign
    left: Node
    right: Node


@dataclass(frozen=True)
class And(Node):
    events: tuple[Node, ...]


@dataclass(frozen=True)
class Or(Node):
    events: tuple[Node, ...]


@dataclass(frozen=True)
class Not(Node):
    event: Node


@dataclass(frozen=True)
class Indicator(Node):
    event: Node


@dataclass(frozen=True)
class Do(Node):
    """One setting of `do(A=1, B=0)`. It stands only as an item after a bar, and is no event. `do(A)` sets A to A."""

    variable: Node
    value: Node


@dataclass(frozen=True)
class Probability(Node):
    """`P(events | given)`. Each tuple lists a conjunction; an item is an event or, as in `P(Y=1 | X)`, a bare name."""

    events: tuple[Node, ...]
    given: tuple[Node, ...] = ()
    head: str = "P"  # with its subscript, if it has one: `P_delta`


@dataclass(frozen=True)
class Density(Node):
    """`f(Y1=1, y3 | R=0)`: a density, a mass, or a mixture of both. `head` is as written: `f`, `p`, `f_r`, `pi`."""

    events: tuple[Node, ...]
    given: tuple[Node, ...] = ()
    head: str = "f"
    semicolon: int | None = field(default=None, compare=False, repr=False)  # how many events stand before one


@dataclass(frozen=True)
class Moment(Node):
    kind: Literal["E", "Var", "SD", "Cov", "Corr"]
    arguments: tuple[Node, ...]
    given: tuple[Node, ...] = ()
    subscript: str = ""  # as in `E_\\theta`, which may mean another law


@dataclass(frozen=True)
class Distributed(Node):
    """The statement `targets | given ~ law`. Brackets around the targets are dropped."""

    targets: tuple[Node, ...]
    given: tuple[Node, ...]
    law: Node


@dataclass(frozen=True)
class Independent(Node):
    """The statement `left indep right | given`."""

    left: tuple[Node, ...]
    right: tuple[Node, ...]
    given: tuple[Node, ...] = ()


ELLIPSIS = Label("...")
INFINITIES: dict[Node, int] = {Constant("oo"): 1, Neg(Constant("oo")): -1}  # with their signs
CONST = Label("const")  # the `+ const` that stands for whatever does not vary

Query = Probability | Density | Moment
Binder = Series | Integral | Derivative | Limit
_LEAVES = (Number, Name)


def number(value: int | Fraction) -> Number:
    return Number(Fraction(value))


class _Branches(dict[type[Node], tuple[str, ...]]):
    """The fields of each kind of node that hold its children. A binder's variable is not a child."""

    def __missing__(self, kind: type[Node]) -> tuple[str, ...]:
        self[kind] = () if kind is Name else tuple(item.name for item in fields(kind) if "Node" in str(item.type))
        return self[kind]


_BRANCHES = _Branches()


def children(node: Node) -> list[Node]:
    found: list[Node] = []
    for name in _BRANCHES[type(node)]:
        part = getattr(node, name)
        if part.__class__ is tuple:
            found += [item for row in part for item in row] if name == "rows" else part
        elif part is not None:
            found.append(part)
    return found


def walk(node: Node) -> Iterator[Node]:
    """Every node of a tree, parents first, in reading order."""
    pending = [node]
    while pending:
        current = pending.pop()
        yield current
        if current.__class__ not in _LEAVES:
            pending += children(current)[::-1]


def map_children(node: Node, change: Callable[[Node], Node]) -> Node:
    changed: dict[str, Any] = {}
    for name in _BRANCHES[type(node)]:
        part = getattr(node, name)
        if name == "rows":
            changed[name] = tuple(tuple(map(change, row)) for row in part)
        elif part:
            changed[name] = tuple(map(change, part)) if part.__class__ is tuple else change(part)
    if not changed:
        return node
    # This is `dataclasses.replace`, which is too slow for the innermost loop of every layer.
    copy = object.__new__(type(node))
    copy.__dict__.update(node.__dict__, **changed)
    return copy


def have_same_form(first: Node, second: Node) -> bool:
    """Whether two nodes differ in their children at most."""
    return map_children(first, lambda _: Node()) == map_children(second, lambda _: Node())


def rewrite(node: Node, rule: Callable[[Node], Node | None]) -> Node:
    """Replace each outermost node for which `rule` gives something."""
    changed = rule(node)
    return changed if changed is not None else map_children(node, lambda child: rewrite(child, rule))


def free_names(node: Node) -> set[str]:
    """The names that no sum, integral or limit binds. A derivative or antiderivative leaves its variable free."""
    if isinstance(node, _LEAVES):
        return {node.id} if isinstance(node, Name) else set()
    if isinstance(node, Binder):
        outer = {name for child in children(node) if child is not node.body for name in free_names(child)}
        if isinstance(node, Derivative) or is_antiderivative(node):
            return free_names(node.body) | {node.variable.id}
        return outer | (free_names(node.body) - {node.variable.id})
    return {name for child in children(node) for name in free_names(child)}


def contains(node: Node, kind: object) -> bool:
    return any(isinstance(part, kind) for part in walk(node))  # type: ignore[arg-type]


def is_antiderivative(node: Node) -> bool:
    return (
        isinstance(node, Integral)
        and node.lower is None
        and not any(
            isinstance(part, Query | Apply) or (isinstance(part, Call) and part.function == "phi")
            for part in walk(node.body)
        )
    )
