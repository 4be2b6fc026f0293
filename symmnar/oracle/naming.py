"""Names of a model as identifiers of a program, and back."""

import re
import unicodedata
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress

from symmnar.errors import SymmnarError
from symmnar.syntax.notation import canonical_name

_SIGNS = {"|": " given ", "'": " prime ", "-": " minus "}
_FOR_LAMBDA = ("lam", "lamb", "lamda", "lmbda", "lambd")  # the usual ways round the keyword


def identifier(name: str) -> str:
    """Valid in Python and in R, unless it is reserved: `P(Y=1 | X=0)` is `P_Y_1_given_X_0`."""
    spelt = "".join(_SIGNS.get(letter, letter) for letter in unicodedata.normalize("NFKD", name))
    word = "_".join(re.findall(r"[A-Za-z0-9]+", spelt))
    return word if word[:1].isalpha() else f"x{word}"


def unused(word: str, taken: Collection[str]) -> str:
    while word in taken:
        word += "_"
    return word


def identifiers(names: Iterable[str], reserved: Collection[str] = ()) -> dict[str, str]:
    """A different identifier for each name. A name that is one already keeps it."""
    found: dict[str, str] = {}
    for name in sorted(names, key=lambda name: (identifier(name) != name or name in reserved, name)):
        found[name] = unused(identifier(name), {*reserved, *found.values()})
    return found


def meaning(argument: str, names: Collection[str]) -> str | None:
    """The name that a function's argument spells: `q_1` for q1, `lambda_` or `λ` for lambda, `y` for Y."""
    for matching in _readings(argument, names):
        if len(matching) == 1:
            return matching[0]
    return None


def _readings(argument: str, names: Collection[str]) -> Iterator[list[str]]:
    """From the strictest to the loosest."""
    yield [name for name in names if name == argument]
    yield [name for name, word in identifiers(names).items() if word == argument]
    argument = "lambda" if argument in _FOR_LAMBDA else argument.strip("_")
    with suppress(SymmnarError):
        argument = canonical_name(argument)
    yield [name for name in names if _letters(name) == _letters(argument)]
    yield [name for name in names if _letters(name).lower() == _letters(argument).lower()]


def _letters(name: str) -> str:
    return identifier(name).replace("_", "")
