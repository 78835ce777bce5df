"""The Parzen-window estimate: first the formulas, then the class that checks and calls them.

In the formulas, x holds M points and the sample N rows, each of d columns. With bounds or a period,
the estimate is summed over the images of x: its reflections, or its copies a whole period away.
"""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import TYPE_CHECKING, Literal

import numpy as np
import scipy
from numpy.typing import ArrayLike

from . import _checks, _fast
from ._checks import shaped
from ._correlation import Shear, read_correlation
from ._estimate import Estimate
from ._explanation import Explanation
from ._fast.estimates import LARGEST_LOG_VOLUME
from ._grid import grid_axes, natural_limits
from ._quantiles import quantiles
from ._sample import Sample
from ._types import Array, Bounds, Floats, Indices, NanPolicy, Period, RandomState
from .bands import confidence_band
from .bandwidth import SELECTORS
from .bandwidth._rows import has_copies
from .bandwidth._ties import merge_ties
from .bandwidth.auto import multivariate_search
from .windows import Window, edges, read_window

if TYPE_CHECKING:
    from matplotlib.axes import Axes

# Values of u. A larger job goes to _fast, which sums the same terms more quickly, and past 10⁵
# terms may approximate them.
PLAIN_JOB = 20_000
_LEVEL_TERMS = 10**9  # a few seconds: `level` leaves out only as many rows as this allows,
_LEVEL_ROWS = 2000  # but at least these, which fixes a share to about 1%,
_LEVEL_TAIL = 50  # and enough for this many to fall outside the region


def density(x: Array, sample: Sample, h: Array, window: Window) -> Array:
    """The Parzen estimate of chapter 2: p̂(x) = 1/(NV) Σᵢ φ((x − xᵢ)/h), with V = h₁⋯h_d."""
    u = scaled_differences(x, sample.values, h, window)
    heights = window(u).prod(axis=-1)  # φ(u) is a product, with one factor for each axis
    n, volume = len(sample.values), h.prod()
    if sample.weights is None:
        return np.asarray(heights.sum(axis=-1) / (n * volume))
    return np.asarray(heights @ sample.weights / volume)  # each weight takes the place of 1/N


def log_density(x: Array, sample: Sample, h: Array, window: Window) -> Array:
    """log p̂(x), by log-sum-exp, so that it is right even where every term underflows."""
    log_heights = window.log(scaled_differences(x, sample.values, h, window)).sum(axis=-1)
    log_mean = scipy.special.logsumexp(log_heights + np.log(sample.masses), axis=-1)
    return np.asarray(log_mean - np.log(h).sum())


def scaled_differences(x: Array, samples: Array, h: Array, window: Window) -> Array:
    """u = (x − xᵢ)/h for every point and every sample, as an array (M, N, d)."""
    x = x[..., None, :]
    with np.errstate(over="ignore"):
        u = (x - samples) / h
    if window.flat:  # rounding must not push a sample off the box's edge
        low, high = edges(x, window.reach * h)
        u = np.where((low <= samples) & (samples <= high), u.clip(*window.support), u)
    return u


class Parzen(Estimate):
    """The Parzen-window (kernel) density estimate, p̂(x) = 1/(NV) Σᵢ φ((x − xᵢ)/h).

    Parameters
    ----------
    data : array_like, shape (N,) or (N, d)
        One row for each sample. It is copied.
    h : float, one float for each axis, or str
        The bandwidth, a length in the data's units; V is the product of the bandwidths. A name
        chooses it from the data: "auto", "silverman", "scott", "lscv", "likelihood_cv" or
        "sheather_jones".
    window : str or Window
        "gaussian", "box", "exponential", "triangular", "epanechnikov", "biweight", or your own.
        In d dimensions φ is the product of one window for each axis.
    weights : array_like, shape (N,), optional
        Relative weights: their scale does not matter, and a zero drops its row. Selectors use the
        effective size (Σw)²/Σw², so pass a table of counts as ``np.repeat(values, counts)``.
    bounds : (low, high), optional
        In one dimension, where the density ends; either may be None. Whatever would spill over a
        boundary is reflected back inside.
    period : (low, high), optional
        In one dimension, for data on a circle, such as (0, 24) for times of day. Samples and
        points are wrapped into it, and `cdf` counts from `low`.
    correlation : array_like, shape (d, d), or "auto", optional
        A correlation matrix C that lets the Gaussian bumps lean. Each then has the covariance
        diag(h) C diag(h), and V = h₁⋯h_d √det C. "auto" chooses C by leave-one-out likelihood,
        together with h if that is "auto" too. It is the identity unless leaning pays.
    nan_policy : "raise" or "omit"
        What to do about rows with missing values.
    exact : bool
        Always sum the formula term by term. Otherwise jobs of more than about 10⁵ terms choose a
        faster method, for which `pdf` and `grid` are within 10⁻³ of the peak of the formula and
        `logpdf` is within 0.01 of its logarithm. The box window is always an exact count.

    Examples
    --------
    >>> estimate = Parzen([0, 2, 2, 3, 7], h=2, window="box")
    >>> estimate.pdf([1, 5])
    array([0.3, 0. ])
    """

    def __init__(
        self,
        data: ArrayLike,
        h: ArrayLike | str = "auto",
        window: str | Window = "gaussian",
        *,
        weights: ArrayLike | None = None,
        bounds: Bounds = None,
        period: Period = None,
        correlation: ArrayLike | Literal["auto"] | None = None,
        nan_policy: NanPolicy = "raise",
        exact: bool = False,
    ) -> None:
        self._sample = sample = _checks.read_sample(data, weights, bounds, nan_policy, period)
        window = read_window(window)
        if correlation is not None and not (sample.d > 1 and window.smooth):
            raise ValueError("correlation= needs the Gaussian window and at least two columns.")
        self._h, self._correlation = _read_bandwidth(h, correlation, sample, window)
        self._exact = exact
        # The formulas know only upright bumps. Leaning ones are upright in sheared coordinates.
        self._shear = Shear(sample, self._h, self._correlation)
        self._upright = self._shear.sample  # without a correlation, the sample itself
        self._kernel = _fast.Kernel(window, self._shear.widths)  # the window with its bandwidths
        self._reach = window.reach * self._h[0]
        # The most points for which `pdf` calls `density`, above.
        images = len(sample.domain.images(np.empty(0), self._reach))
        volume_is_safe = abs(np.log(self._kernel.h).sum()) < LARGEST_LOG_VOLUME
        self._plain_points = PLAIN_JOB // (images * sample.values.size) if volume_is_safe else 0

    @property
    def h(self) -> float | Array:
        """The bandwidth, which is a float in one dimension and one for each axis otherwise."""
        return float(self._h[0]) if self.d == 1 else self._h.copy()

    @property
    def correlation(self) -> Array | None:
        """The bumps' correlation matrix C; None if they are upright."""
        return None if self._correlation is None else self._correlation.copy()

    @property
    def window(self) -> Window:
        """The window, or kernel, φ."""
        return self._kernel.window

    @property
    def weights(self) -> Array | None:
        """The samples' weights, scaled to sum to 1; None if they are all equal."""
        return None if self._sample.weights is None else self._sample.weights.copy()

    @property
    def bounds(self) -> Bounds:
        """(low, high), with None for an open end; None if there are no bounds."""
        domain = self._sample.domain
        low, high = (end if end in domain.walls else None for end in (domain.low, domain.high))
        return (low, high) if domain.walls else None

    @property
    def period(self) -> Period:
        """(low, high) for data on a circle, and otherwise None."""
        domain = self._sample.domain
        return (domain.low, domain.high) if domain.periodic else None

    def __repr__(self) -> str:
        widths = ", ".join(f"{h:.4g}" for h in self._h)
        h = widths if self.d == 1 else f"({widths})"
        options = f", bounds={self.bounds}" if self.bounds else ""
        options += f", period={self.period}" if self.period else ""
        options += "" if self._correlation is None else ", correlated"
        return f"Parzen(N={self.n}, h={h}, window={self.window.name!r}{options})"

    def pdf(self, x: ArrayLike) -> Floats:
        """The density p̂(x). In 1-D x has any shape; in d dimensions, (..., d) gives (...)."""
        return self._evaluate(self._pdf, x, outside=0.0)

    def logpdf(self, x: ArrayLike) -> Floats:
        """log p̂(x), accurate even where p̂(x) itself underflows.

        >>> round(float(Parzen([0, 1], h=1).logpdf(100)), 3)
        -4902.112
        """
        return self._evaluate(self._logpdf, x, outside=-math.inf)

    def _evaluate(self, function: Callable[[Array], Array], x: ArrayLike, outside: float) -> Floats:
        """Apply a function of rows to the points that are finite and within the bounds."""
        points, shape = _checks.read_points(x, self._sample.layout)
        inside, points = self._sample.domain.admit(points)
        if self._correlation is not None:
            points = self._shear.forward(points)
        if len(points) == len(inside):
            return shaped(function(points), shape)
        answer = np.full(len(inside), outside)
        answer[inside] = function(points)
        return shaped(answer, shape)

    def _pdf(self, x: Array) -> Array:
        kernel, sample = self._kernel, self._upright
        if len(x) > self._plain_points:
            return _fast.density(kernel, x, sample, self._exact)
        images = sample.domain.images(x, self._reach)  # x alone, but for bounds or a period
        return np.asarray(density(images, sample, kernel.h, kernel.window).sum(axis=0))

    def _logpdf(self, x: Array) -> Array:
        kernel, sample = self._kernel, self._upright
        if len(x) > self._plain_points:
            return _fast.log_density(kernel, x, sample, self._exact)
        images = sample.domain.images(x, self._reach)
        return np.asarray(np.logaddexp.reduce(log_density(images, sample, kernel.h, kernel.window)))

    def loo_logpdf(self) -> Array:
        """log p̂₋ᵢ(xᵢ) for each row of `data`: the estimate from the others, at the same h."""
        return self._loo_logpdf(self._upright)

    def _loo_logpdf(self, sample: Sample, rows: Indices | None = None) -> Array:
        if sample.n < 2:
            raise ValueError("Leaving one out needs at least two samples.")
        return _fast.loo_log_density(self._kernel, sample, self._exact, rows)

    def level(self, mass: ArrayLike) -> Floats:
        """The density t such that a new sample has p̂ ≥ t with probability `mass`.

        The set where p̂ ≥ t is a highest-density region, and a point outside it is an anomaly at
        the false-alarm rate 1 − mass. t is a quantile of the samples' leave-one-out densities.
        With a few dozen samples of a nearly flat density, the region errs on the large side.
        `mass` may be an array.

        >>> data = np.random.default_rng(0).normal(size=2000)
        >>> print(f"{Parzen(data, h=0.2).level(0.95):.2f}")  # the true density at ±1.96 is 0.058
        0.06
        """
        masses, sample, rows = _checks.read_share(mass, "mass"), self._upright, None
        if has_copies(self._sample):  # a new sample has no copy to support it
            sample = merge_ties(sample)
        count = max(_LEVEL_TERMS / sample.n, _LEVEL_ROWS, _LEVEL_TAIL / (1 - masses.max(initial=0)))
        weights = sample.weights
        if count < sample.n and sample.d > 2:
            rows = np.random.default_rng(0).choice(sample.n, int(count), p=weights)
            weights = None
        heights = Sample(np.exp(self._loo_logpdf(sample, rows))[:, None], weights)
        # A new sample is as likely to fall in any of the N + 1 gaps between 0 and the N heights.
        n = heights.effective_size
        ranks = (1 - masses) * (n + 1)
        levels = heights.quantile(np.clip((ranks - 1) / (n - 1), 0, 1)) * np.minimum(ranks, 1)
        return shaped(levels, masses.shape)

    def modes(self) -> Array:
        """The local maxima of p̂, highest first: shape (m,), or (m, d). Gaussian window only.

        Each is within 10⁻³ h, and a flat top counts once. In one dimension none is missed. In
        more, they are found by mean shift from all over the sample, which can pass a slight one by.

        >>> Parzen([0, 0, 10], h=1).modes().round(3) + 0
        array([ 0., 10.])
        """
        from ._modes import modes  # SciPy's root finders are slow to import

        if not self.window.smooth:
            raise ValueError(
                f"modes needs the Gaussian window. With the {self.window.name} window, the edge or "
                "corner of any sample's bump can make a local maximum that says nothing about p."
            )
        found = modes(self._kernel, self._upright)
        found = self._shear.back(found[np.argsort(-self._pdf(found), kind="stable")])
        return found[:, 0] if self.d == 1 else found

    def _require_one_dimension(self, method: str) -> None:
        if self.d > 1:
            raise ValueError(f"{method} needs one dimension, and the data have {self.d}.")

    def cdf(self, x: ArrayLike) -> Floats:
        """The area under p̂ to the left of x, in one dimension.

        On a circle it runs from 0 at the low end to 1 at the high end, and other x are wrapped.
        """
        self._require_one_dimension("cdf")
        domain = self._sample.domain
        points, shape = _checks.read_points(x, self._sample.layout)
        inside, wrapped = domain.admit(points)
        areas = (points[:, 0] >= domain.high).astype(float)
        areas[inside] = _fast.distribution(self._kernel, wrapped, self._sample, self._exact)
        areas[points[:, 0] == domain.low], areas[points[:, 0] == domain.high] = 0, 1
        return shaped(areas, shape)

    def ppf(self, q: ArrayLike) -> Floats:
        """The quantiles: the x at which `cdf` reaches q, in one dimension."""
        self._require_one_dimension("ppf")
        levels, shape = _checks.read_levels(q)
        return shaped(quantiles(self._kernel, levels, self._sample, self._exact), shape)

    def rvs(
        self,
        size: int | tuple[int, ...] | None = None,
        random_state: RandomState = None,
        *,
        rng: RandomState = None,
    ) -> Floats:
        """Draw from p̂: pick a sample, and add h times a draw from the window.

        The result has shape `size` in one dimension, and (\\*size, d) otherwise. `rng` and
        `random_state` are two names for a seed or a generator.
        """
        shape = _checks.read_shape(size, width=self.d)
        generator = _checks.read_generator(random_state, rng)
        rows = generator.choice(self.n, math.prod(shape), p=self._sample.weights)
        levels = generator.uniform(2**-54, 1, (len(rows), self.d))  # 0 would give an infinite u
        draws = self._upright.values[rows] + self._kernel.h * self.window.ppf(levels)
        draws = self._sample.domain.fold(self._shear.back(draws))
        return shaped(draws, shape if self.d == 1 else (*shape, self.d))

    def grid(
        self, size: int | tuple[int, ...] | None = None, limits: ArrayLike | None = None
    ) -> tuple[Array | tuple[Array, ...], Array]:
        """The density on an even grid, as ``(x, density)``.

        Parameters
        ----------
        size : int, or one for each axis, optional
            The number of nodes along an axis, which does not affect their accuracy. By default
            256, or more if it takes more to trace every bump.
        limits : (low, high), or one pair for each axis, optional
            By default the data and the window's reach, but not beyond the bounds.

        Returns
        -------
        x : array, or for d > 1 a tuple of axes
        density : array
            In two dimensions, ``density[i, j]`` is at ``(x[0][i], x[1][j])``.
        """
        if limits is None:
            ends = natural_limits(self._sample, self.window, self._h)
        else:
            ends = _checks.read_limits(limits, self.d)
        axes = grid_axes(size, ends, self.window, self._shear.chords)
        if self.d == 1:
            return axes[0], np.asarray(self.pdf(axes[0]))
        if self._correlation is None:
            return axes, _fast.grid_sum(
                self._kernel, axes, self._sample, self._exact
            ) / self._h.prod()
        return axes, np.asarray(self.pdf(np.stack(np.meshgrid(*axes, indexing="ij"), axis=-1)))

    def band(
        self, x: ArrayLike, level: float = 0.95, simultaneous: bool = False
    ) -> tuple[Floats, Floats]:
        """A confidence band for the true density p, in one dimension, as ``(lower, upper)``.

        It is an interval about the debiased estimate 2p̂(x) − ½p̂(x − h) − ½p̂(x + h), taken
        with a Gaussian window, corrected near bounds, and widened if need be to hold `pdf`. The
        samples must be independent and p smooth on the scale of h: it misses narrower features,
        and jumps that are not declared as bounds. Copies of a sample count once. Data that are
        rounded or heaped to a step wider than about 1.4 h are refused, as is a spike on one value.

        Parameters
        ----------
        x : array_like
            Of any shape, which both edges then have.
        level : float
            The probability that the band holds p.
        simultaneous : bool
            Hold p at all the points of x at once. Otherwise `level` applies to each by itself.

        Examples
        --------
        >>> data = np.random.default_rng(0).normal(size=500)
        >>> lower, upper = Parzen(data, h=0.3).band(0)
        >>> print(f"{lower:.2f} to {upper:.2f}")
        0.32 to 0.43
        """
        self._require_one_dimension("band")
        band = confidence_band(self._kernel, self._sample, self._exact, x, level, simultaneous)
        curve = self.pdf(x)
        return np.minimum(band[0], curve), np.maximum(band[1], curve)

    def explain(self, x: ArrayLike) -> Explanation:
        """The sum at one point, term by term, to check a hand calculation.

        >>> Parzen([0, 2, 7], h=2, window="box").explain(1)
        box window, h = 2, x = 1
        i  x_i  u = (x - x_i)/h  phi(u)
        1    0              0.5       1
        2    2             -0.5       1
        3    7               -3       0
        estimate = sum / (N V) = 2 / (3 * 2) = 0.3333
        """
        point, _ = _checks.read_points(x, self._sample.layout)
        if len(point) != 1 or not np.isfinite(point).all():
            raise ValueError("explain takes one finite point. For several, use pdf.")
        domain, kernel = self._sample.domain, self._kernel
        terms = np.zeros(self.n)
        for image in domain.images(self._shear.forward(domain.admit(point)[1]), self._reach):
            u = scaled_differences(image, self._upright.values, kernel.h, kernel.window)
            terms += kernel.window(u).prod(axis=-1).sum(axis=0)
        volume = float(kernel.h.prod())
        return Explanation(point[0], self._h, self.window.name, self._sample, terms, volume)

    def plot(
        self,
        ax: Axes | None = None,
        band: float | None = None,
        limits: ArrayLike | None = None,
        *,
        label: str | None = None,
        masses: ArrayLike = (0.5, 0.8, 0.95),
        **style: object,
    ) -> Axes:
        """Draw the estimate: a curve and a rug in one dimension, contours and dots in two.

        The axes take their names from a Series or DataFrame. Each further estimate on the same
        Axes gets its own colour and dashes.

        Parameters
        ----------
        ax : matplotlib.axes.Axes, optional
            By default the current one. It is returned.
        band : float, optional
            In one dimension, the level of a pointwise confidence band, such as 0.95.
        limits : (low, high), or one pair for each axis, optional
            By default everything, or with long tails the body of the data. A note says how much
            is off the axis.
        label : str, optional
            The estimate's name in the legend.
        masses : array_like
            In two dimensions, the share of new samples that each contour holds: see `level`.
        **style
            Matplotlib's line properties, such as ``color`` and ``linestyle``.
        """
        from .plot.estimates import draw_estimate

        return draw_estimate(self, self._sample, ax, band, limits, label, masses, style)


def _read_bandwidth(
    h: ArrayLike | str, correlation: ArrayLike | None, sample: Sample, window: Window
) -> tuple[Array, Array | None]:
    """The widths and the correlation matrix, each as it was given or else chosen from the data."""
    if isinstance(h, str) and h not in SELECTORS:
        raise ValueError(f"h must be a number or one of {', '.join(SELECTORS)}, not {h!r}.")
    widths = None  # "auto" has to wait for the correlation
    if not isinstance(h, str):
        widths = _checks.read_widths(h, sample.layout)
    elif h != "auto" or correlation is None:
        widths = _checks.read_widths(SELECTORS[h](sample, window), sample.layout)
    if isinstance(correlation, str):
        if correlation != "auto":
            raise ValueError(f'correlation must be "auto" or a matrix, not {correlation!r}.')
        return multivariate_search(sample).widths_and_correlation(widths)
    matrix = None if correlation is None else read_correlation(correlation, sample.layout)
    return multivariate_search(sample).widths(matrix) if widths is None else widths, matrix
