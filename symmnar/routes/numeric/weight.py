"""The weight of some outcomes: their probability or density, together with the moments that are asked for."""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from symmnar.errors import Undefined
from symmnar.routes.numeric.ball import Real, is_zero, trim


class Weight(NamedTuple):
    """`parts[s]` is the integral of the product of those targets whose bits are set in `s`.

    When independent stretches of a model each add a term to the targets, their weights multiply by `times`, so the
    variance of a long sum costs one pass. `order` counts the densities in the weight: a mass outweighs any density.
    A term with no value, such as `1/Y` at `Y = 0`, is a `failure` only if nothing rules its outcome out later.
    """

    parts: Sequence[Real]
    order: int = 0
    failure: Undefined | None = None

    def plus(self, other: "Weight") -> "Weight":
        if self.order != other.order:
            return self if self.order < other.order else other
        if self.failure or other.failure:
            return self if self.failure else other
        return Weight([a + b for a, b in zip(self.parts, other.parts, strict=True)], self.order)

    def times(self, other: "Weight", bits: int) -> "Weight":
        """Either weight may hold its first part alone, when its stretch adds nothing to the targets."""
        short, long = (self.parts, other.parts) if len(self.parts) <= len(other.parts) else (other.parts, self.parts)
        if len(short) == 1:
            parts = long if short is UNIT.parts else [trim(short[0] * part, bits) for part in long]
        else:
            parts = [
                trim(sum(short[s] * long[whole ^ s] for s in range(whole + 1) if s & whole == s), bits)
                for whole in range(len(long))
            ]
        return Weight(parts, self.order + other.order, self.failure or other.failure)

    def values(self) -> Sequence[Real]:
        if self.failure:
            raise self.failure
        return self.parts


UNIT = Weight((1,))


def products(weight: Any, targets: Sequence[Any]) -> list[Any]:
    """The parts of the weight of one outcome."""
    parts = [weight]
    for target in targets:
        parts += [part * target for part in parts]
    return parts


def total(weights: Iterable[Weight]) -> Weight | None:
    """None for no weight at all."""
    found = None
    for weight in weights:
        if not is_zero(weight.parts[0]):
            found = weight if found is None else found.plus(weight)
    return found
