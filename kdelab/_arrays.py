"""Whatever holds a user's numbers, turned into an array of floats."""

import math
from decimal import Decimal
from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._blocks import blocks
from ._labels import column_names
from ._types import Array

# For each of float32's exponents, the finest power of ten that is coarser than its last bit.
_LAST_BITS = 2.0 ** (np.arange(256) - 150)
_DECIMAL_SCALES = 10.0 ** np.floor(-np.log10(_LAST_BITS)).clip(min=0)


def as_numbers(values: Any, name: str) -> Array:
    """A new array of floats, with NaN for whatever is missing or masked."""
    if hasattr(values, "columns") and (names := column_names(values)):
        # One at a time: a table would convert its dates and its float32 columns to a common type.
        return np.array([as_numbers(values[key], f"Column {key!r} of {name}") for key in names]).T
    try:
        if isinstance(values, list | tuple) and values and np.ma.isMaskedArray(values[0]):
            values = np.ma.array(values)  # rows of a masked array would lose their masks
        array = np.asarray(values)
    except ValueError as error:
        raise ValueError(f"The rows of {name} differ in length; they must be equal.") from error
    if np.ma.is_masked(values) and array.dtype.names is None:
        present = ~np.ma.getmaskarray(values)
        numbers = np.full(array.shape, np.nan)
        numbers[present] = as_numbers(array[present], name)
        return numbers
    if array.dtype.kind == "U":  # one word turns a whole list into text: find that word
        array = np.asarray(values, dtype=object)
    if array.dtype.kind == "O":
        items = [_as_number(item, name) for item in array.flat]
        return np.array(items, dtype=float).reshape(array.shape)
    if array.dtype.kind not in "biuf" and array.size:
        raise _not_a_number(array.flat[0], name)
    if array.dtype == np.float32:
        return _as_decimals(array.ravel("F")).reshape(array.shape, order="F")
    return array.astype(float, order="F" if array.ndim == 2 else "C")


def _as_decimals(singles: NDArray[np.float32]) -> Array:
    """Single-precision 0.3 stands for 0.3, and not for 0.30000001, past a boundary at 0.3."""
    numbers = singles.astype(float)
    for part in blocks(len(singles), cost=4):
        exponents = (singles[part].view(np.int32) >> 23) & 255
        scales = _DECIMAL_SCALES.take(exponents)
        decimals = np.rint(numbers[part] * scales) / scales
        numbers[part] = np.where(decimals.astype("f4") == singles[part], decimals, numbers[part])
    return numbers


def _as_number(item: object, name: str) -> float:
    if item is None or type(item).__name__ == "NAType":  # pandas.NA, without importing pandas
        return math.nan
    if isinstance(item, Real | Decimal | np.bool_) and not isinstance(item, np.timedelta64):
        return float(item)
    raise _not_a_number(item, name)


def _not_a_number(item: object, name: str) -> TypeError:
    if isinstance(item, str | bytes):
        found = f"text (strings) such as {str(item)!r}"
        cure = "Convert it, for example with pandas.to_numeric or read_csv(..., decimal=',')."
    elif any(word in type(item).__name__.lower() for word in ("date", "time", "period", "nat")):
        found = f"dates or times such as {item}"
        cure = "Convert them to a unit you choose: (t - t.min()) / np.timedelta64(1, 'D')."
    else:
        found = f"a value of type {type(item).__name__}"
        cure = "Pass a list, an array or the numeric columns of a table."
    return TypeError(f"{name} must hold real numbers, not {found}. {cure}")
