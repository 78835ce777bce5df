"""What every selector needs first: data that have a spread."""

import numpy as np

from .._images import Domain
from .._sample import Sample
from .._types import EPS
from ..windows import Window, read_window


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
