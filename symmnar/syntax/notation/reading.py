"""What a reading of some text depends on: the names in force, and a choice wherever the notation is ambiguous."""

from dataclasses import dataclass, field
from enum import Enum


@dataclass(frozen=True, slots=True)
class Scope:
    """`names` are kept whole and are never constants or functions. `functions` are the bases of `let` names.

    In a document an unknown run of letters is a product; in a model or an argument it is one name.
    """

    names: frozenset[str] = frozenset()
    functions: frozenset[str] = frozenset()
    document: bool = False


class Fork(Enum):
    """A second reading of some notation, described as a reason would name it."""

    SLASH = "only the first factor after `/` is the divisor"
    EXPONENT = "an exponent without braces is one character, as TeX sets it"
    MIXED = "a whole number before a fraction is added to it"
    NARROW = "an operator applies to the next factor only"
    WIDE = "an operator applies to everything after it"
    PRODUCT = "a letter before a bracket is a factor"
    FUNCTION = "a letter before a bracket is a function"
    LIST = "the comma separates two numbers"
    UPPER_TAIL = "the subscript of a quantile is its upper tail"
    BASE_TEN = "log is to base 10"
    BASE_TWO = "log is to base 2"
    CUMULATIVE = "phi is the distribution function"
    PERCENT = "% is a unit and not a hundredth"


# A link that holds only under one of these is false as printed; the others are as good as the first reading.
STRAINED = frozenset({Fork.BASE_TEN, Fork.BASE_TWO, Fork.PERCENT, Fork.WIDE, Fork.CUMULATIVE})


@dataclass(slots=True)
class Reading:
    """One pass over some text. It takes the `chosen` forks and notes all that it meets."""

    scope: Scope
    chosen: frozenset[Fork] = frozenset()
    factors: frozenset[str] = frozenset()  # letters that stand without a bracket somewhere in the formula
    met: set[Fork] = field(default_factory=set)
    units: set[str] = field(default_factory=set)

    def takes(self, fork: Fork) -> bool:
        self.met.add(fork)
        return fork in self.chosen
