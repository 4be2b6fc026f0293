"""The weight of some outcomes: their probability or density, together with the moments that are asked for."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from symmnar.crosscheck.ball import Real, is_zero, trim


class Weight(NamedTuple):
    """`parts[s]` is the integral of the product of those targets whose bits are set in `s`.

    When independent stretches of a model each add a term to the targets, their weights multiply by `times`. So the
    variance of a long sum costs one pass. `order` counts the densities in the weight: a mass outweighs any density.
    """

    parts: Sequence[Real]
    order: int = 0

    def plus(self, other: "Weight") -> "Weight":
        if self.order != other.order:
            return self if self.order < other.order else other
        return Weight([a + b for a, b in zip(self.parts, other.parts, strict=True)], self.order)

    def times(self, other: "Weight", bits: int) -> "Weight":
        """Either weight may hold its first part alone, when its stretch adds nothing to the targets."""
        short, long = (self.parts, other.parts) if len(self.parts) <= len(other.parts) else (other.parts, self.parts)
        if len(short) == 1:
            parts = long if short[0] == 1 else [trim(short[0] * part, bits) for part in long]
        else:
            parts = [
                trim(sum(short[s] * long[whole ^ s] for s in range(whole + 1) if s & whole == s), bits)
                for whole in range(len(long))
            ]
        return Weight(parts, self.order + other.order)

    @property
    def is_null(self) -> bool:
        return is_zero(self.parts[0])


UNIT = Weight((1,))


def products(weight: Any, targets: Sequence[Any]) -> list[Any]:
    """The parts of the weight of one outcome."""
    parts = [weight]
    for target in targets:
        parts += [part * target for part in parts]
    return parts


def total(weights: Sequence[Weight]) -> Weight | None:
    """None for no weight at all."""
    found = None
    for weight in weights:
        if not weight.is_null:
            found = weight if found is None else found.plus(weight)
    return found
