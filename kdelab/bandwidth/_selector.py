"""What every selector shares: its public signature, and the checks on its data."""

from collections.abc import Callable
from typing import Protocol

import numpy as np
from numpy.typing import ArrayLike

from .._checks import read_sample
from .._images import Domain
from .._sample import Sample
from .._types import EPS, Array, Bounds, NanPolicy, Period
from ..windows import Window, read_window

Rule = Callable[[Sample, Window], float | Array]

SELECTORS: dict[str, Rule] = {}  # by name, for `Parzen`, which has checked its data already


class Selector(Protocol):
    """The signature of a selector, for editors and type checkers."""

    def __call__(
        self,
        data: ArrayLike,
        window: str | Window = "gaussian",
        *,
        weights: ArrayLike | None = None,
        bounds: Bounds = None,
        period: Period = None,
        nan_policy: NanPolicy = "raise",
    ) -> float | Array: ...


def selector(rule: Rule) -> Selector:
    """Turn a rule for a checked sample into the public function, which takes a user's data."""

    def select(
        data: ArrayLike,
        window: str | Window = "gaussian",
        *,
        weights: ArrayLike | None = None,
        bounds: Bounds = None,
        period: Period = None,
        nan_policy: NanPolicy = "raise",
    ) -> float | Array:
        sample, window = read_sample(data, weights, bounds, nan_policy, period), read_window(window)
        return rule(require_spread(sample, window), window)

    for name in ("__name__", "__qualname__", "__module__", "__doc__"):
        setattr(select, name, getattr(rule, name))  # not `wraps`: `help` must show this signature
    SELECTORS[rule.__name__] = rule
    return select


def require_spread(sample: Sample, window: Window) -> Sample:
    """Refuse what no selector can work with, and cut a circle open."""
    read_window(window, symmetric=True)
    if sample.domain.periodic:
        sample = cut_open(sample.sorted())
    if sample.n < sample.d:
        raise ValueError(
            f"data has {sample.n} rows (samples) and {sample.d} columns (dimensions), too few rows "
            "to choose h from. If each column is a sample, transpose it: data.T."
        )
    if sample.effective_size < 1 + 1e-9:
        cause = "There is only one sample" if sample.n == 1 else "One sample has all the weight"
        raise ValueError(f"{cause}, so no spread to choose a width from. Give h as a number.")
    low, high = sample.extent
    constant = np.flatnonzero(high - low <= 4 * EPS * np.maximum(-low, high))
    if constant.size:
        which = "The data have" if sample.d == 1 else f"Column {constant[0]} (counting from 0) has"
        cure = "Give h as a number." if sample.d == 1 else "Drop that column, or give h as numbers."
        raise ValueError(f"{which} no spread: every value is {low[constant[0]]:g}. {cure}")
    return sample


def cut_open(sample: Sample) -> Sample:
    """The same sorted circle, with the seam that makes its variance least, wherever it was before.

    That seam faces the data's mean, and never parts a clump.
    """
    x, w, length = sample.values[:, 0], sample.masses, sample.domain.length
    turns = (x - x[0]) / length
    # Carrying the rows before each one a turn onwards adds this much to the variance.
    carried, moment = np.cumsum(w) - w, np.cumsum(w * turns) - w * turns
    first = int(np.argmin(carried * (1 - carried) + 2 * (moment - carried * (w @ turns))))
    values = np.append(x[first:], x[:first] + length)
    weights = None if sample.weights is None else np.roll(w, -first)
    low = (values[0] + values[-1] - length) / 2
    return Sample(values[:, None], weights, Domain(low, low + length, periodic=True), True)
