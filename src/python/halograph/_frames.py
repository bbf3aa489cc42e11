"""Makes DataFrames, for which alone the package needs pandas."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from pandas import DataFrame

    from halograph._arrays import Array


def frame(columns: Mapping[str, Any]) -> DataFrame:
    """Copies columns into a DataFrame."""
    import pandas

    return pandas.DataFrame(columns)


def nullable(values: Array) -> Any:
    """Returns a column in which an integer -1 has become a missing value."""
    import pandas

    return pandas.arrays.IntegerArray(values, values < 0) if values.dtype.kind == "i" else values
