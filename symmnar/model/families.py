"""The named families of laws. Everything that the model layer knows about one is in its entry of FAMILIES."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from difflib import get_close_matches
from enum import Enum

from symmnar.errors import InputError, Place
from symmnar.model.description import Named, Support
from symmnar.model.terms import ONE, ZERO, add, divide, exp, multiply, square, subtract
from symmnar.syntax.notation import to_plain
from symmnar.syntax.notation.tree import Apply, Compare, Name, Node, Pow, number

Arguments = tuple[Node, ...]


class Need(Enum):
    """What an argument must be for its law to be proper."""

    PROBABILITY = "in [0, 1]"
    POSITIVE = "positive"
    NON_NEGATIVE = "at least 0"
    SPREAD = "0 or more"  # a variance: positive, unless it is written as 0
    COUNT = "a whole number"


@dataclass(frozen=True)
class Family:
    """The rules take the law's arguments, and then the amount of the departure if there is one.

    `shift`, `scale` and `tilt` are given where the family is closed under them; `mgf` is E[exp(amount Y)].
    """

    name: str
    arguments: Mapping[str, Need | None]
    support: Callable[..., Support]
    aliases: tuple[str, ...] = ()
    keywords: Mapping[str, tuple[str, Callable[[Node], Node]]] = field(default_factory=dict)  # other ways to give one
    width: Callable[..., Node] | None = None  # what else must be positive
    shift: Callable[..., Arguments] | None = None
    scale: Callable[..., Arguments] | None = None
    tilt: Callable[..., Arguments] | None = None
    mgf: Callable[..., Node] | None = None


def _same(node: Node) -> Node:
    return node


def _inverse(node: Node) -> Node:
    return divide(ONE, node)


def _coin_mgf(p: Node, d: Node) -> Node:
    return add(subtract(ONE, p), multiply(p, exp(d)))


def _tilted_coin(p: Node, d: Node) -> Node:
    return divide(multiply(p, exp(d)), _coin_mgf(p, d))


_DEFINITIONS = (
    Family(
        "Bernoulli",
        {"p": Need.PROBABILITY},
        lambda p: Support(ZERO, ONE, integer=True),
        aliases=("bern", "ber"),
        keywords={"prob": ("p", _same)},
        tilt=lambda p, d: (_tilted_coin(p, d),),
        mgf=_coin_mgf,
    ),
    Family(
        "Binomial",
        {"n": Need.COUNT, "p": Need.PROBABILITY},
        lambda n, p: Support(ZERO, n, integer=True),
        aliases=("bin", "binom"),
        keywords={"size": ("n", _same), "prob": ("p", _same)},
        tilt=lambda n, p, d: (n, _tilted_coin(p, d)),
        mgf=lambda n, p, d: Pow(_coin_mgf(p, d), n),
    ),
    Family(
        "Poisson",
        {"mean": Need.NON_NEGATIVE},
        lambda mean: Support(ZERO, integer=True),
        aliases=("pois", "poi"),
        keywords={"lambda": ("mean", _same), "rate": ("mean", _same)},
        tilt=lambda mean, d: (multiply(mean, exp(d)),),
        mgf=lambda mean, d: exp(multiply(mean, subtract(exp(d), ONE))),
    ),
    Family(
        "Normal",
        {"mean": None, "variance": Need.SPREAD},
        lambda mean, variance: Support(),
        aliases=("n", "gaussian", "mvn"),
        keywords={"sd": ("variance", square), "var": ("variance", _same), "cov": ("variance", _same)},
        shift=lambda mean, variance, d: (add(mean, d), variance),
        scale=lambda mean, variance, d: (multiply(d, mean), multiply(square(d), variance)),
        tilt=lambda mean, variance, d: (add(mean, multiply(d, variance)), variance),
        mgf=lambda mean, variance, d: exp(add(multiply(d, mean), divide(multiply(square(d), variance), number(2)))),
    ),
    Family(
        "Uniform",
        {"a": None, "b": None},
        Support,
        aliases=("unif", "u"),
        keywords={"min": ("a", _same), "max": ("b", _same)},
        width=lambda a, b: subtract(b, a),
        shift=lambda a, b, d: (add(a, d), add(b, d)),
        scale=lambda a, b, d: (multiply(d, a), multiply(d, b)),
    ),
    Family(
        "Exponential",
        {"rate": Need.POSITIVE},
        lambda rate: Support(ZERO),
        aliases=("exp", "expo"),
        keywords={"mean": ("rate", _inverse), "scale": ("rate", _inverse)},
        scale=lambda rate, d: (divide(rate, d),),
        tilt=lambda rate, d: (subtract(rate, d),),
        mgf=lambda rate, d: divide(rate, subtract(rate, d)),
    ),
    Family(
        "Gamma",
        {"shape": Need.POSITIVE, "rate": Need.POSITIVE},
        lambda shape, rate: Support(ZERO),
        keywords={"scale": ("rate", _inverse)},
        scale=lambda shape, rate, d: (shape, divide(rate, d)),
        tilt=lambda shape, rate, d: (shape, subtract(rate, d)),
        mgf=lambda shape, rate, d: Pow(divide(rate, subtract(rate, d)), shape),
    ),
    Family("Beta", {"a": Need.POSITIVE, "b": Need.POSITIVE}, lambda a, b: Support(ZERO, ONE)),
)
FAMILIES = {family.name: family for family in _DEFINITIONS}
_SPELLINGS = {word: family for family in _DEFINITIONS for word in (family.name.lower(), *family.aliases)}
_OTHER_LAWS = ("Categorical", "any", "like", "shift", "scale", "tilt")


def find_family(word: str) -> Family | None:
    return _SPELLINGS.get(word.lower())


def unknown_law(word: str, place: Place | None) -> InputError:
    laws = {name.lower(): name for name in (*FAMILIES, *_OTHER_LAWS)}
    near = get_close_matches(word.lower(), laws, n=1, cutoff=0.7)
    advice = f"did you mean {laws[near[0]]}?" if near else f"the laws are {', '.join(laws.values())}"
    return InputError(f"unknown distribution {word}; {advice}", place)


def named_law(law: Apply, place: Place | None = None) -> Named:
    """The law that `Normal(0, sd=2)` and the like stand for."""
    family = find_family(law.head.id)
    if family is None:
        raise unknown_law(law.head.id, place)
    usage = f"{family.name}({', '.join(family.arguments)})"
    found: dict[str, Node] = {}
    positional = []
    for argument in law.arguments:
        if not (isinstance(argument, Compare) and argument.sign == "=" and isinstance(argument.left, Name)):
            positional.append(argument)
            continue
        word = argument.left.id.lower()
        slot, convert = family.keywords.get(word, (word, _same))
        if slot not in family.arguments or slot in found:
            raise InputError(f"{usage} cannot take {to_plain(argument)}", place)
        found[slot] = convert(argument.right)
    slots = [slot for slot in family.arguments if slot not in found]
    if len(slots) != len(positional) or law.given:
        raise InputError(f"{usage} takes {len(family.arguments)} argument(s), not {len(law.arguments)}", place)
    found.update(zip(slots, positional, strict=True))
    return Named(family.name, tuple(found[slot] for slot in family.arguments))
