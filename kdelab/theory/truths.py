"""Known densities, against which an estimate can be measured."""

import numpy as np
from numpy.typing import ArrayLike

from .. import _checks
from .._blocks import in_blocks
from .._types import Array, Floats, Function, RandomState
from ..windows import gaussian

_UNDERFLOW_SDS = 40  # so far out, a normal's tail is less than the smallest float


class NormalMixture:
    """The density p(x) = Σⱼ wⱼ N(x; μⱼ, σⱼ²), with the methods of a frozen SciPy distribution.

    Parameters
    ----------
    weights : array_like
        The components' relative weights. They are scaled to sum to 1; a zero drops its component.
    means, sds : array_like
        Their means and standard deviations. One number serves for every component.
    name : str
        A title for figures and tables.

    Examples
    --------
    >>> truth = NormalMixture([1, 1], means=[-1, 1], sds=0.5)
    >>> float(truth.cdf(0)), truth.var()
    (0.5, 1.25)
    """

    def __init__(
        self, weights: ArrayLike, means: ArrayLike, sds: ArrayLike, name: str = "normal mixture"
    ) -> None:
        w, mu = _checks.as_numbers(weights, "weights"), _checks.as_numbers(means, "means")
        sigma = _checks.read_positive(sds, "sds")
        shapes = {w.shape, mu.shape, sigma.shape} - {()}
        if len(shapes) > 1 or any(len(shape) > 1 for shape in shapes):
            raise ValueError(
                "weights, means and sds must each have one number for each component, not shapes "
                f"{w.shape}, {mu.shape} and {sigma.shape}."
            )
        w, mu, sigma = np.broadcast_arrays(np.atleast_1d(w), mu, sigma)
        if not (np.isfinite(w).all() and (w >= 0).all() and w.any()):
            raise ValueError(f"weights must be finite, not negative and not all zero: {w}.")
        if not (np.abs(mu) <= _checks.LARGEST_VALUE).all():
            raise ValueError(f"means must be finite, not {mu}.")
        w = w / w.max()
        self.weights: Array = w[w > 0] / w.sum()
        self.means: Array = mu[w > 0]
        self.sds: Array = sigma[w > 0]
        self.name = name
        for array in (self.weights, self.means, self.sds):
            array.flags.writeable = False

    def __repr__(self) -> str:
        return f"<NormalMixture {self.name!r}, components: {len(self.weights)}>"

    def pdf(self, x: ArrayLike) -> Floats:
        """The density at x."""
        return self._at(x, lambda z: gaussian(z) @ (self.weights / self.sds))

    def logpdf(self, x: ArrayLike) -> Floats:
        """The logarithm of the density, accurate far into the tails."""
        heights = np.log(self.weights) - np.log(self.sds)
        return self._at(x, lambda z: np.logaddexp.reduce(gaussian.log(z) + heights, axis=1))

    def cdf(self, x: ArrayLike) -> Floats:
        """The probability of a value at or below x."""
        return self._at(x, lambda z: np.minimum(gaussian.cdf(z) @ self.weights, 1))

    def ppf(self, q: ArrayLike) -> Floats:
        """The x at which `cdf` reaches q."""
        from scipy.optimize.elementwise import find_root  # slow to import, and rarely needed

        levels, shape = _checks.read_levels(q)

        def excess(x: Array, q: Array) -> Array:
            # This is cdf(x) − q, written with both tails so that neither loses its digits.
            above = self._at(x, lambda z: gaussian.cdf(-z) @ self.weights)
            return np.asarray((1 - q) * self.cdf(x) - q * above)

        ends = self.means + np.outer([-_UNDERFLOW_SDS, _UNDERFLOW_SDS], self.sds)
        low, high = np.nextafter(ends.min(), -np.inf), np.nextafter(ends.max(), np.inf)
        x = find_root(excess, (low, high), args=(levels,)).x
        return _checks.shaped(np.select([levels == 0, levels == 1], [-np.inf, np.inf], x), shape)

    def rvs(
        self,
        size: int | tuple[int, ...] | None = None,
        random_state: RandomState = None,
        *,
        rng: RandomState = None,
    ) -> Floats:
        """Random samples: pick a component by its weight, then draw from it."""
        generator = _checks.read_generator(random_state, rng)
        picked = generator.choice(len(self.weights), _checks.read_shape(size), p=self.weights)
        return self.means[picked] + self.sds[picked] * generator.standard_normal(picked.shape)

    def mean(self) -> float:
        """μ = Σⱼ wⱼμⱼ."""
        return float(self.weights @ self.means)

    def var(self) -> float:
        """Σⱼ wⱼ(σⱼ² + (μⱼ − μ)²)."""
        return float(self.weights @ (self.sds**2 + (self.means - self.mean()) ** 2))

    def std(self) -> float:
        """The square root of `var`."""
        return float(np.sqrt(self.var()))

    def _at(self, x: ArrayLike, combine: Function) -> Floats:
        """Combine the standardised distances from each point to all the components."""
        points, shape = _checks.read_points(x, 1)
        values = in_blocks(
            lambda x: combine((x[:, None] - self.means) / self.sds), points, cost=len(self.sds)
        )
        return _checks.shaped(values, shape)


# Each component is (weight, mean, standard deviation).
_MARRON_WAND: dict[str, list[tuple[float, float, float]]] = {
    "Gaussian": [(1, 0, 1)],
    "skewed": [(1 / 5, 0, 1), (1 / 5, 1 / 2, 2 / 3), (3 / 5, 13 / 12, 5 / 9)],
    "strongly skewed": [(1 / 8, 3 * ((2 / 3) ** j - 1), (2 / 3) ** j) for j in range(8)],
    "kurtotic": [(2 / 3, 0, 1), (1 / 3, 0, 0.1)],
    "outlier": [(0.1, 0, 1), (0.9, 0, 0.1)],
    "bimodal": [(1 / 2, -1, 2 / 3), (1 / 2, 1, 2 / 3)],
    "separated bimodal": [(1 / 2, -1.5, 1 / 2), (1 / 2, 1.5, 1 / 2)],
    "skewed bimodal": [(3 / 4, 0, 1), (1 / 4, 1.5, 1 / 3)],
    "trimodal": [(0.45, -1.2, 0.6), (0.45, 1.2, 0.6), (0.1, 0, 1 / 4)],
    "claw": [(1 / 2, 0, 1)] + [(0.1, j / 2 - 1, 0.1) for j in range(5)],
    "double claw": [(0.49, -1, 2 / 3), (0.49, 1, 2 / 3)]
    + [(1 / 350, (j - 3) / 2, 0.01) for j in range(7)],
    "asymmetric claw": [(1 / 2, 0, 1)]
    + [(2 ** (1 - j) / 31, j + 1 / 2, 2**-j / 10) for j in range(-2, 3)],
    "asymmetric double claw": [(0.46, -1, 2 / 3), (0.46, 1, 2 / 3)]
    + [(1 / 300, -j / 2, 0.01) for j in (1, 2, 3)]
    + [(7 / 300, j / 2, 0.07) for j in (1, 2, 3)],
    "smooth comb": [(2 ** (5 - j) / 63, (65 - 96 / 2**j) / 21, 32 / 63 / 2**j) for j in range(6)],
    "discrete comb": [(2 / 7, (12 * j - 15) / 7, 2 / 7) for j in range(3)]
    + [(1 / 21, 2 * j / 7, 1 / 21) for j in (8, 9, 10)],
}


def marron_wand(number: int) -> NormalMixture:
    """One of the 15 test densities of Marron and Wand.

    Parameters
    ----------
    number : int
        1 Gaussian, 2 skewed, 3 strongly skewed, 4 kurtotic, 5 outlier, 6 bimodal, 7 separated
        bimodal, 8 skewed bimodal, 9 trimodal, 10 claw, 11 double claw, 12 asymmetric claw,
        13 asymmetric double claw, 14 smooth comb, 15 discrete comb.

    References
    ----------
    J. S. Marron and M. P. Wand, "Exact mean integrated squared error", *The Annals of Statistics*
    20 (1992), 712–736.

    Examples
    --------
    >>> marron_wand(10)
    <NormalMixture 'claw', components: 6>
    """
    if (number := _checks.read_count(number, "number")) > len(_MARRON_WAND):
        raise ValueError(f"The Marron–Wand densities are numbered from 1 to 15, not {number}.")
    name, components = list(_MARRON_WAND.items())[number - 1]
    weights, means, sds = np.transpose(components)
    return NormalMixture(weights, means, sds, name)
