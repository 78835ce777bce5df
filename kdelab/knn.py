"""The nearest-neighbour estimate: k/(NV) with k fixed. For V fixed, use Parzen's box window."""

import math
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from ._checks import read_count, read_points, read_sample, shaped
from ._estimate import Estimate
from ._fast.neighbours import Tree, radii_on_line
from ._groups import equal_rows
from ._types import Array, Floats, NanPolicy

PLAIN_JOB = 5000  # distances; a larger job takes a quicker way to the same numbers


def kth_distance(x: Array, samples: Array, k: int) -> Array:
    """r, the distance from each row of x to its k-th nearest sample."""
    differences = x[:, None] - samples  # (M, N, d)
    distances = np.hypot.reduce(differences, axis=-1, initial=0)  # Euclidean, safe from overflow
    return np.asarray(np.sort(distances)[:, k - 1])


def log_density(radius: Array, k: int, n: int, d: int) -> Array:
    """The neighbour estimate of chapter 10, p̂(x) = k/(NV), as log(k/N) − log V.

    V = π^(d/2) r^d / Γ(d/2 + 1) is the volume of the ball of that radius.
    """
    with np.errstate(divide="ignore"):
        log_volume: Array = d / 2 * math.log(math.pi) + d * np.log(radius) - math.lgamma(d / 2 + 1)
    return math.log(k / n) - log_volume  # in many dimensions V itself would overflow


class KNN(Estimate):
    """The k-nearest-neighbour estimate, p̂(x) = k/(NV).

    V is the volume of the smallest ball around x that holds k samples: 2r in one dimension and
    πr² in two, where r is the Euclidean distance to the k-th nearest. Columns are used as they
    are, so put them on comparable scales first.

    Parameters
    ----------
    data : array_like, shape (N,) or (N, d)
        One row for each sample. It is copied.
    k : int
        The number of neighbours, from 1 to N.
    nan_policy : "raise" or "omit"
        What to do about rows with missing values.

    Notes
    -----
    A sample at x counts as a neighbour of x, and equal samples count once each. Where k or more
    samples equal x, the ball has no volume and `pdf` and `logpdf` are +∞; `logpmf` says how much
    of the data is there. If several samples share the k-th distance, the numerator is still k.

    The area under p̂ is infinite, so there is no `cdf` or `rvs`.

    Examples
    --------
    >>> KNN([0, 2, 2, 3, 7], k=2).pdf([1, 2, 5])
    array([0.2, inf, 0.1])
    """

    def __init__(self, data: ArrayLike, k: int, *, nan_policy: NanPolicy = "raise") -> None:
        self._sample = read_sample(data, nan_policy=nan_policy)
        self._k = read_count(k, "k")
        if self.k > self.n:
            raise ValueError(
                f"k = {self.k} is more than the N = {self.n} samples (rows of data). Choose a "
                "smaller k."
            )

    @property
    def k(self) -> int:
        """The number of neighbours."""
        return self._k

    def __repr__(self) -> str:
        return f"KNN(N={self.n}, d={self.d}, k={self.k})"

    def radius(self, x: ArrayLike) -> Floats:
        """The distance r from x to its k-th nearest sample.

        >>> KNN([(0, 0), (3, 4), (9, 9)], k=2).radius([(0, 0), (3, 0)])
        array([5., 4.])
        """
        points, shape = read_points(x, self._sample.layout)
        return shaped(self._radii(points, self.k), shape)

    def pdf(self, x: ArrayLike) -> Floats:
        """The estimate p̂(x). In 1-D x has any shape; in d dimensions, (..., d) gives (...)."""
        with np.errstate(over="ignore"):
            return np.exp(self.logpdf(x))

    def logpdf(self, x: ArrayLike) -> Floats:
        """log p̂(x), accurate even where V is too large or too small for a float."""
        return log_density(np.asarray(self.radius(x)), self.k, self.n, self.d)

    def loo_logpdf(self) -> Array:
        """log p̂₋ᵢ(xᵢ) for each row of `data`: the estimate from the others, at the same k.

        >>> np.exp(KNN([0, 1, 5], k=1).loo_logpdf())
        array([0.25  , 0.25  , 0.0625])
        """
        if self.k == self.n:
            raise ValueError(
                f"Leaving one out leaves {self.n - 1} samples, fewer than k = {self.k}. Choose a "
                "smaller k, or use more samples."
            )
        radii = self._radii(self._sample.values, self.k + 1)  # the nearest is xᵢ itself
        return log_density(radii, self.k, self.n - 1, self.d)

    def logpmf(self, x: ArrayLike) -> Floats:
        """The logarithm of the share of the samples that equal x, which can rank infinite p̂.

        >>> np.exp(KNN([0, 2, 2, 3, 7], k=2).logpmf([1, 2]))
        array([0. , 0.4])
        """
        points, shape = read_points(x, self._sample.layout)
        groups = equal_rows(np.vstack([self._sample.values, points]))[1]
        copies = np.bincount(groups[: self.n], minlength=len(groups))[groups[self.n :]]
        with np.errstate(divide="ignore"):
            return shaped(np.log(copies / self.n), shape)

    def _radii(self, points: Array, k: int) -> Array:
        if len(points) * self.n <= PLAIN_JOB:
            return kth_distance(points, self._sample.values, k)
        if self.d == 1:
            return radii_on_line(points, self._sample, k)
        return self._tree.radii(points, k)

    @cached_property
    def _tree(self) -> Tree:
        return Tree(self._sample.values)
