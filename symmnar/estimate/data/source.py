"""Where data come from. This module is light: it imports neither pandas nor NumPy."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Literal, TypeAlias

from symmnar.files import PathLike

if TYPE_CHECKING:
    from pandas import DataFrame


@dataclass(frozen=True)
class Data:
    """A table in a file or a pandas frame, and how to read it.

    `weights` names a column of counts. `missing` adds codes for a missing value, such as -99. `decimal` settles a
    file in which 1.234 could be read either way.
    """

    table: "PathLike | DataFrame"
    weights: str | None = None
    missing: Sequence[object] = ()
    decimal: Literal[".", ","] | None = None


DataLike: TypeAlias = "Data | PathLike | DataFrame"


def as_data(data: DataLike, weights: str | None) -> Data:
    return replace(data, weights=weights or data.weights) if isinstance(data, Data) else Data(data, weights)
