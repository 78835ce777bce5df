"""Names for the types that recur, and the precision of a float."""

from collections.abc import Callable
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

EPS = float(np.finfo(float).eps)

Array = NDArray[np.float64]
Floats = Array | np.float64  # an array of answers, or one answer for one point
Indices = NDArray[np.intp]
Mask = NDArray[np.bool_]
Function = Callable[[Array], Array]
Distribution = Any  # one of SciPy's: its old and new classes share no base

Bounds = tuple[float | None, float | None] | None
Period = tuple[float, float] | None
NanPolicy = Literal["raise", "omit"]
RandomState = int | np.random.Generator | np.random.RandomState | None
