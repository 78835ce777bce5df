"""Windows φ: the bump that each sample contributes to an estimate.

The six built-in windows are `box`, `gaussian`, `exponential`, `triangular`, `epanechnikov` and
`biweight`. `Window` makes one from any function.

>>> float(epanechnikov(0.0)), round(gaussian.efficiency, 4)
(0.75, 0.9512)
"""

import math
from functools import cached_property
from typing import TypeVar

import numpy as np
import scipy
from numpy.typing import ArrayLike

from ._checks import as_numbers
from ._quadrature import integrate
from ._types import Array, Function, Indices

Width = TypeVar("Width", float, Array)

_FARTHEST = 1e100  # a larger u is taken as this, so that its powers do not overflow
_NEGLIGIBLE_AREA = 1e-17  # of one cell in a tail
_HEAVY_TAILS = 1e6  # a reach of so many interquartile ranges means tails of |u|⁻³ or heavier
_TABLE_CELLS = 2**16  # a tabulated cdf is then right to about 10⁻⁹


# For the six formulas, skip to `_Box` and the classes after it.
class Window:
    """A window φ(u): never negative, with area 1.

    Parameters
    ----------
    function : callable
        φ, applied to an array of u. It is called only inside the support.
    support : (float, float)
        φ is zero outside this interval. Either end may be infinite.
    name : str
        Shown when an estimate is printed.

    Notes
    -----
    Everything else about the window is found by numerical integration. An asymmetric window serves
    `Parzen`, `theory.mean` and `theory.variance`; whatever needs φ(−u) = φ(u) refuses it.
    `log` is the logarithm of what `function` returns, so `Parzen.logpdf` is −∞ wherever that
    underflows. Only the built-in windows promise a finite logarithm however far out.

    Examples
    --------
    >>> cosine = Window(lambda u: np.pi / 4 * np.cos(np.pi * u / 2), support=(-1, 1))
    >>> round(cosine.efficiency, 4)
    0.9995
    """

    # For the fast sums, which round samples to a lattice: its cells per unit of u. A user's window
    # may hide a jump anywhere, so it has none and is summed term by term.
    resolution: int | None = None
    smooth = False  # log φ is a parabola, so φ has every derivative: the Gaussian
    flat = False  # φ is constant on its support, so a sum is a count: the box
    tail_power: int | None = None  # p, if log φ is a constant less |u|ᵖ/p

    def __init__(
        self,
        function: Function,
        support: tuple[float, float] = (-math.inf, math.inf),
        name: str = "custom",
    ) -> None:
        ends = as_numbers(support, "support")
        if ends.shape != (2,) or not ends[0] < ends[1]:
            raise ValueError(f"support must be a pair (a, b) with a < b, not {support!r}.")
        self._formula, self.name = function, name  # a built-in window defines `_formula` itself
        self.support = (float(ends[0]), float(ends[1]))
        if abs((area := self._integral(self)) - 1) > 1e-5:
            raise ValueError(f"A window must have area 1, not {area:.6g}. Divide it by its area.")

    def __call__(self, u: ArrayLike) -> Array:
        """φ(u)."""
        u = np.asarray(u, dtype=np.float64)
        inside = np.clip(u, max(self.support[0], -_FARTHEST), min(self.support[1], _FARTHEST))
        return np.where(np.abs(inside - u) > 0, 0.0, self._formula(inside))[()]

    def __repr__(self) -> str:
        return f"<{self.name} window>"

    def log(self, u: ArrayLike) -> Array:
        """log φ(u), which is −∞ where φ is zero."""
        with np.errstate(divide="ignore"):
            return np.log(self(u))

    def cdf(self, u: ArrayLike) -> Array:
        """The area under φ to the left of u."""
        return np.interp(np.asarray(u, dtype=np.float64), *self._cdf_table)

    def ppf(self, q: ArrayLike) -> Array:
        """The u that has area q to its left."""
        nodes, areas = self._cdf_table
        return np.interp(np.asarray(q, dtype=np.float64), areas, nodes)

    def convolved(self, v: ArrayLike) -> Array:
        """The convolution window φ̄(v) = ∫φ(u)φ(v − u) du."""
        return np.interp(np.asarray(v, dtype=np.float64), *self._convolution_table, left=0, right=0)

    def convolved_cdf(self, v: ArrayLike) -> Array:
        """The area under φ̄ to the left of v."""
        return np.interp(np.asarray(v, dtype=np.float64), *self._convolved_cdf_table)

    @cached_property
    def roughness(self) -> float:
        """R(φ) = ∫φ(u)² du."""
        return self._integral(lambda u: self(u) ** 2)

    @cached_property
    def variance(self) -> float:
        """The variance of φ as a density, which is ∫u²φ(u) du if it is symmetric."""
        if self.reach > _HEAVY_TAILS * (self.ppf(0.75) - self.ppf(0.25)):
            return math.inf
        mean = self._integral(lambda u: u * self(u))
        return self._integral(lambda u: (u - mean) ** 2 * self(u))

    @cached_property
    def spread(self) -> float:
        """About the standard deviation, but finite for any tails: half the central 68%."""
        return float(np.ptp(self.ppf(gaussian.cdf([-1, 1])))) / 2

    @property
    def efficiency(self) -> float:
        """The share of the samples with which the Epanechnikov window would do as well."""
        best = math.sqrt(epanechnikov.variance) * epanechnikov.roughness
        return best / (math.sqrt(self.variance) * self.roughness)

    def equivalent_width(self, h: Width, d: int = 1) -> Width:
        """The bandwidth at which this window smooths as the Gaussian does at h, in d dimensions.

        >>> round(epanechnikov.equivalent_width(1.0), 3)
        2.214
        """
        if math.isinf(self.variance):
            raise ValueError(f"The {self.name} window has no finite variance; give h as a number.")
        # The AMISE is least at a bandwidth in proportion to (R(φ)ᵈ/variance²)^(1/(d+4)).
        ratio = (self.roughness / gaussian.roughness) ** d / self.variance**2
        return h * math.pow(ratio, 1 / (d + 4))

    @cached_property
    def symmetric(self) -> bool:
        """Whether φ(−u) = φ(u)."""
        u = _middles(_nodes(0, self.reach, 4093))
        return bool(np.allclose(self(u), self(-u), rtol=1e-9, atol=1e-12))

    @cached_property
    def reach(self) -> float:
        """The size of u beyond which φ is zero, or holds about 10⁻¹⁴ of its area."""
        return max(abs(end) for end in self._body)

    @cached_property
    def visible_reach(self) -> float:
        """How far a plot must go to show the window to its end, or all but 10⁻⁴ of its area."""
        if math.isfinite(self.support[1] - self.support[0]):
            return self.reach
        return float(np.abs(self.ppf([5e-5, 1 - 5e-5])).max())

    @cached_property
    def _body(self) -> tuple[float, float]:
        """The part of the support that holds the area."""
        u = _nodes(max(self.support[0], -1e15), min(self.support[1], 1e15), _TABLE_CELLS)
        try:
            with np.errstate(over="ignore"):
                heights = self(_middles(u))
        except (TypeError, ValueError) as error:
            raise TypeError(
                "A window must be a function of a NumPy array: use np.where, not `if`."
            ) from error
        if not (np.isfinite(heights) & (heights >= 0)).all():
            raise ValueError("A window must be finite and never negative on its support.")
        cells = np.flatnonzero(heights * np.diff(u) > _NEGLIGIBLE_AREA)
        if not cells.size:
            raise ValueError("A window must have area 1, not 0. Check its support.")
        return float(u[max(cells[0] - 1, 0)]), float(u[min(cells[-1] + 2, len(u) - 1)])

    def _integral(self, integrand: Function) -> float:
        def finite(u: Array, _: Indices) -> Array:  # a single point holds no area, even at a pole
            return np.nan_to_num(integrand(u), posinf=0, neginf=0)

        return float(integrate(finite, _nodes(*self._body, 32)[None])[0])

    @cached_property
    def _cdf_table(self) -> tuple[Array, Array]:
        return _cumulative(self, *self._body)

    @cached_property
    def _convolved_cdf_table(self) -> tuple[Array, Array]:
        return _cumulative(self.convolved, 2 * self._body[0], 2 * self._body[1])

    @cached_property
    def _convolution_table(self) -> tuple[Array, Array]:
        low, high = self._body

        def at(v: float) -> float:
            # The integrand is symmetric about v/2, so twice the half nearer to the origin will do.
            start, stop = (max(low, v - high), v / 2) if v > 0 else (v / 2, min(high, v - low))
            u = _nodes(start, stop, 2**11)
            return float(2 * (self(_middles(u)) * self(v - _middles(u))) @ np.diff(u))

        nodes = _nodes(2 * low, 2 * high, 2**12)
        return nodes, np.array([at(v) for v in nodes])


def _nodes(low: float, high: float, cells: int) -> Array:
    """Nodes that are even near the origin and spread out in the tails."""
    nodes = np.sinh(np.linspace(math.asinh(low), math.asinh(high), cells + 1))
    nodes[[0, -1]] = low, high
    return nodes


def _middles(nodes: Array) -> Array:
    return (nodes[1:] + nodes[:-1]) / 2


def _cumulative(density: Function, low: float, high: float) -> tuple[Array, Array]:
    nodes = _nodes(low, high, _TABLE_CELLS)
    areas = np.append(0, np.cumsum(density(_middles(nodes)) * np.diff(nodes)))
    return nodes, areas / areas[-1]


def _clipped(u: ArrayLike, low: float, high: float) -> Array:
    return np.asarray(u, dtype=np.float64).clip(low, high)


class _BuiltIn(Window):
    """A window whose constants are known in closed form."""

    symmetric = True

    def __init__(self) -> None:
        self.name = type(self).__name__.strip("_").lower()
        self._body = (-self.reach, self.reach)

    def __reduce__(self) -> str:
        return self.name  # a pickled or copied window is the same object again


class _Box(_BuiltIn):
    """φ(u) = 1 on [−½, ½], edges included."""

    support, reach, resolution = (-0.5, 0.5), 0.5, 1024
    roughness, variance = 1.0, 1 / 12
    flat = True

    def _formula(self, u: Array) -> Array:
        return 1 + 0 * u

    def cdf(self, u: ArrayLike) -> Array:
        return _clipped(u, -0.5, 0.5) + 0.5

    def ppf(self, q: ArrayLike) -> Array:
        return np.subtract(q, 0.5)

    def convolved(self, v: ArrayLike) -> Array:
        return triangular(v)


class _Gaussian(_BuiltIn):
    """φ(u) = exp(−u²/2)/√(2π)."""

    support, reach, resolution = (-math.inf, math.inf), 8.0, 32
    roughness, variance = 1 / (2 * math.sqrt(math.pi)), 1.0
    smooth, tail_power = True, 2

    def __call__(self, u: ArrayLike) -> Array:
        return np.exp(self.log(u))

    def log(self, u: ArrayLike) -> Array:
        with np.errstate(over="ignore"):
            return -0.5 * np.square(u, dtype=np.float64) - math.log(2 * math.pi) / 2

    def cdf(self, u: ArrayLike) -> Array:
        return scipy.special.ndtr(np.asarray(u, dtype=np.float64))

    def ppf(self, q: ArrayLike) -> Array:
        return scipy.special.ndtri(np.asarray(q, dtype=np.float64))

    def convolved(self, v: ArrayLike) -> Array:
        return self(np.divide(v, math.sqrt(2))) / math.sqrt(2)


class _Exponential(_BuiltIn):
    """φ(u) = ½ exp(−|u|)."""

    support, reach, resolution = (-math.inf, math.inf), 32.0, 1024
    roughness, variance = 1 / 4, 2.0
    tail_power = 1

    def __call__(self, u: ArrayLike) -> Array:
        return np.exp(self.log(u))

    def log(self, u: ArrayLike) -> Array:
        return -np.abs(u, dtype=np.float64) - math.log(2)

    def cdf(self, u: ArrayLike) -> Array:
        tail = self(u)
        return np.where(np.less(u, 0), tail, 1 - tail)[()]

    def convolved(self, v: ArrayLike) -> Array:
        v = _clipped(np.abs(v), 0, _FARTHEST)
        return (1 + v) * np.exp(-v) / 4

    def ppf(self, q: ArrayLike) -> Array:
        q = np.asarray(q, dtype=np.float64)
        # ±log(2·tail). Unlike np.log, xlogy reaches infinity without a warning.
        return np.asarray(scipy.special.xlogy(np.sign(0.5 - q), 2 * np.minimum(q, 1 - q)))[()]


class _Triangular(_BuiltIn):
    """φ(u) = 1 − |u| on [−1, 1]."""

    support, reach, resolution = (-1.0, 1.0), 1.0, 1024
    roughness, variance = 2 / 3, 1 / 6

    def _formula(self, u: Array) -> Array:
        return 1 - np.abs(u)

    def cdf(self, u: ArrayLike) -> Array:
        tail = self(u) ** 2 / 2
        return np.where(np.less(u, 0), tail, 1 - tail)[()]

    def convolved(self, v: ArrayLike) -> Array:
        v = _clipped(np.abs(v), 0, 2)
        inner: Array = np.maximum(1 - v, 0)
        return ((2 - v) ** 3 - 4 * inner**3) / 6


class _Epanechnikov(_BuiltIn):
    """φ(u) = ¾(1 − u²) on [−1, 1]."""

    support, reach, resolution = (-1.0, 1.0), 1.0, 1024
    roughness, variance = 3 / 5, 1 / 5

    def _formula(self, u: Array) -> Array:
        return 3 / 4 * (1 - u**2)

    def cdf(self, u: ArrayLike) -> Array:
        u = _clipped(u, -1, 1)
        return (1 + u) ** 2 * (2 - u) / 4

    def convolved(self, v: ArrayLike) -> Array:
        v = _clipped(np.abs(v), 0, 2)
        return 3 / 160 * (2 - v) ** 3 * (v**2 + 6 * v + 4)


class _Biweight(_BuiltIn):
    """φ(u) = (15/16)(1 − u²)² on [−1, 1]."""

    support, reach, resolution = (-1.0, 1.0), 1.0, 128
    roughness, variance = 5 / 7, 1 / 7

    def _formula(self, u: Array) -> Array:
        return 15 / 16 * (1 - u**2) ** 2

    def cdf(self, u: ArrayLike) -> Array:
        u = _clipped(u, -1, 1)
        return (1 + u) ** 3 * (3 * u**2 - 9 * u + 8) / 16

    def convolved(self, v: ArrayLike) -> Array:
        v = _clipped(np.abs(v), 0, 2)
        return 5 / 3584 * (2 - v) ** 5 * (v**4 + 10 * v**3 + 36 * v**2 + 40 * v + 16)


box: Window = _Box()
gaussian: Window = _Gaussian()
exponential: Window = _Exponential()
triangular: Window = _Triangular()
epanechnikov: Window = _Epanechnikov()
biweight: Window = _Biweight()

BUILT_IN = {w.name: w for w in (box, gaussian, exponential, triangular, epanechnikov, biweight)}


def edges(x: Array, radius: Array | float) -> tuple[Array, Array]:
    """x ∓ radius, widened by a few ulps: in floats, 0.4 − 0.3 is more than 0.1."""
    slack = 2 * math.ulp(1.0) * (np.abs(x) + 2 * radius)
    return x - (radius + slack), x + (radius + slack)


def read_window(window: str | Window, *, symmetric: bool = False) -> Window:
    """The Window that a name stands for. With `symmetric`, an asymmetric one is refused."""
    if isinstance(window, str):
        if window not in BUILT_IN:
            raise ValueError(f"Unknown window {window!r}. Choose from {', '.join(BUILT_IN)}.")
        return BUILT_IN[window]
    if not isinstance(window, Window):
        raise TypeError(
            f"window must be a name or a Window, not {window!r}. "
            "Wrap a function as kl.Window(function, support=(a, b))."
        )
    if symmetric and not window.symmetric:
        raise ValueError(
            f"This needs a symmetric window, φ(−u) = φ(u), and the {window.name} window is not. "
            "An asymmetric one serves Parzen with a number for h, theory.mean and theory.variance."
        )
    return window
