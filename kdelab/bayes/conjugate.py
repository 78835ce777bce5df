"""Two models whose posterior has the same form as their prior."""

from __future__ import annotations

from functools import cached_property

import numpy as np
import scipy
from numpy.typing import ArrayLike

from .._checks import as_numbers, read_observations, read_positive
from .._types import Array, Distribution, NanPolicy

_SINGULAR = 1e-14  # an eigenvalue of a correlation matrix that is zero but for rounding


class Proportion:
    """The probability θ of a 1, with a Beta(a, b) prior.

    After k ones in N trials the posterior is Beta(a + k, b + N − k).

    Parameters
    ----------
    a, b : float
        Positive. They act as counts of ones and zeros already seen; 1 and 1 is the flat prior.

    Examples
    --------
    >>> model = Proportion(a=1, b=1).update([1, 1, 0])
    >>> model, float(model.posterior.mean())
    (Proportion(a=3, b=2), 0.6)
    """

    def __init__(self, a: float = 1, b: float = 1) -> None:
        counts = read_positive(a, "a"), read_positive(b, "b")
        if any(count.ndim for count in counts):
            raise ValueError("a and b must each be one number. The data go to update(data).")
        self._a, self._b = map(float, counts)

    def __repr__(self) -> str:
        return f"Proportion(a={self._a:.12g}, b={self._b:.12g})"

    def update(self, data: ArrayLike, *, nan_policy: NanPolicy = "raise") -> Proportion:
        """The model after seeing these zeros and ones (or False and True)."""
        trials = read_observations(data, 1, nan_policy)
        if (other := trials[(trials != 0) & (trials != 1)]).size:
            raise ValueError(
                f"data must be zeros and ones, not values such as {other[0]:g}. For k ones in N "
                "trials, pass np.repeat([1, 0], [k, N - k])."
            )
        k = float(trials.sum())
        return Proportion(self._a + k, self._b + (len(trials) - k))

    @cached_property
    def posterior(self) -> Distribution:
        """The belief about θ, as a frozen `scipy.stats.beta`."""
        return scipy.stats.beta(self._a, self._b)

    @cached_property
    def predictive(self) -> Distribution:
        """The next trial, as a frozen `scipy.stats.bernoulli` with probability a/(a + b)."""
        return scipy.stats.bernoulli(self._a / (self._a + self._b))


class NormalMean:
    """The mean θ of a normal distribution whose variance is known, with a normal prior.

    After N samples with mean x̄, the belief N(μ₀, Σ₀) becomes N(μ₀ + G(x̄ − μ₀), GΣ/N), where the
    gain G = Σ₀(Σ₀ + Σ/N)⁻¹ is the share of trust that goes to the data.

    Parameters
    ----------
    prior_mean : float, or array_like of shape (d,)
        μ₀, the best guess before the data.
    prior_var : float, or array_like of shape (d,) or (d, d)
        Σ₀, the variance (not the standard deviation) of that guess.
    var : float, or array_like of shape (d,) or (d, d)
        Σ, the variance of one sample. In d dimensions a variance is a covariance matrix, or its
        diagonal, or one number for the whole diagonal.

    Examples
    --------
    >>> model = NormalMean(prior_mean=0, prior_var=4, var=1).update([4, 6])
    >>> round(float(model.posterior.mean()), 3), round(float(model.predictive.var()), 3)
    (4.444, 1.444)
    """

    def __init__(self, *, prior_mean: ArrayLike, prior_var: ArrayLike, var: ArrayLike) -> None:
        mean = as_numbers(prior_mean, "prior_mean")
        spreads = as_numbers(prior_var, "prior_var"), as_numbers(var, "var")
        if mean.ndim > 1 or not mean.size or not np.isfinite(mean).all():
            raise ValueError(f"prior_mean must be a finite number, or one for each axis: {mean}.")
        d = len(mean) if mean.ndim else max(len(np.atleast_1d(spread)) for spread in spreads)
        self._mean = np.full(d, mean)
        self._mean_var = _read_covariance(spreads[0], d, "prior_var")
        self._var = _read_covariance(spreads[1], d, "var")

    def __repr__(self) -> str:
        mean, mean_var, var = (
            np.array2string(a.squeeze(), separator=", ", formatter={"all": "{:.6g}".format})
            for a in (self._mean, self._mean_var, self._var)
        )
        return f"NormalMean(prior_mean={mean}, prior_var={mean_var}, var={var})".replace("\n", "")

    def update(self, data: ArrayLike, *, nan_policy: NanPolicy = "raise") -> NormalMean:
        """The model after seeing these samples, of shape (N,) or (N, d), or a single one."""
        x = read_observations(data, len(self._mean), nan_policy)
        if not len(x):
            return self
        average, noise = x.mean(axis=0), self._var / len(x)
        total = scipy.linalg.cho_factor(self._mean_var + noise)
        gain, rest = (scipy.linalg.cho_solve(total, part).T for part in (self._mean_var, noise))
        # GΣ/N as a sum of two squares, which rounding cannot make negative.
        spread = gain @ noise @ gain.T + rest @ self._mean_var @ rest.T
        mean = gain @ average + rest @ self._mean
        return NormalMean(prior_mean=mean, prior_var=(spread + spread.T) / 2, var=self._var)

    @cached_property
    def posterior(self) -> Distribution:
        """The belief about θ, as a frozen `scipy.stats.norm` or `multivariate_normal`."""
        return _normal(self._mean, self._mean_var)

    @cached_property
    def predictive(self) -> Distribution:
        """The next sample, which is the posterior with the variance of a sample added."""
        return _normal(self._mean, self._mean_var + self._var)


def _normal(mean: Array, covariance: Array) -> Distribution:
    if len(mean) == 1:
        return scipy.stats.norm(mean.item(), np.sqrt(covariance.item()))
    # Given a plain matrix, SciPy would call it singular when the columns' units differ widely.
    factor = scipy.stats.Covariance.from_cholesky(np.linalg.cholesky(covariance))
    return scipy.stats.multivariate_normal(mean.copy(), factor)


def _read_covariance(spread: Array, d: int, name: str) -> Array:
    if spread.shape not in ((), (d,), (d, d)):
        raise ValueError(
            f"The mean has {d} dimensions, so {name} must be one number or have shape ({d},) or "
            f"({d}, {d}), not {spread.shape}."
        )
    matrix = spread if spread.ndim == 2 else np.diag(np.full(d, spread))
    sds = np.sqrt(read_positive(np.diag(matrix), name))
    correlations = matrix / np.outer(sds, sds)
    is_symmetric = np.allclose(correlations, correlations.T)
    if not (is_symmetric and np.linalg.eigvalsh(correlations)[0] > _SINGULAR):
        raise ValueError(
            f"{name} must be a covariance matrix: finite, symmetric and positive definite, with no "
            "column that is a combination of the others."
        )
    return matrix
