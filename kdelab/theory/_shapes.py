"""True densities in the form that `theory` integrates: moved and scaled copies of one shape.

Integrals are taken over the standard shape, so a large offset or a tiny scale costs no digits.
"""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np
import scipy

from .._blocks import in_blocks
from .._checks import as_numbers
from .._quadrature import adaptive_mesh, integrate
from .._types import Array, Distribution, Function, Indices
from ..windows import gaussian
from .truths import NormalMixture

_LEVELS = np.r_[0, 0.001, 0.01, np.arange(1, 8) / 8, 0.99, 0.999, 1]  # cut at these quantiles
_TAIL_STEPS = 4.0 ** np.arange(150)  # in spreads, out to 10⁹⁰: even a Lévy tail is spent by then
_NEGLIGIBLE_AREA = 1e-15  # lost in rounding, beside an area of 1
_AREA_ERROR = 1e-5  # more than this, and the pdf is no density or has defeated the quadrature
_SETTLED = 1e-7  # the relative error at which a table or a limit is good enough
_SPLINE_ROUNDS = 8  # each halves the doubtful intervals; only a corner needs them all
_ROUNDING_NEAR = 1e-18  # of R(p): smaller squared differences keep under seven digits
_DIVERGENT = 0.97  # a series whose terms shrink more slowly than this is taken to have no sum


class Shape:
    """A continuous distribution, with the integrals of it that depend on no window."""

    pole_roughness = 0.0  # the part of ∫p² that `pdf` leaves out, where it caps a pole

    def __init__(self, distribution: Distribution) -> None:
        self._distribution = distribution
        ppf = getattr(distribution, "ppf", None) or distribution.icdf
        if np.ndim(median := ppf(0.5)) or np.isnan(median):
            raise ValueError("truth must be one distribution: check that its parameters are valid.")
        quantiles = ppf(_LEVELS)
        low, high = quantiles[[0, -1]]
        self.spread = float(ppf(0.75) - ppf(0.25))
        if distribution.cdf(min(high, median + 100 * self.spread)) > 1 + _AREA_ERROR:
            raise ValueError("The truth must be a density on the line, not on a circle.")

        self._caps: list[tuple[float, float, float]] = []
        for point, side in {(low, 1), (high, -1), (0.0, 1), (0.0, -1)}:
            if math.isfinite(point):
                self._cap_pole(point, side * _resolution(self.spread, point))
        # A long-tailed shape can have a peak that is far narrower than its quartiles suggest.
        lengths = np.diff(quantiles) / np.diff(_LEVELS)
        detail = self.spread if self._caps else min(self.spread, lengths.min())
        self._finest = _resolution(detail, quantiles[lengths.argmin()])

        distances = self.spread * np.outer([-1, 1], _TAIL_STEPS)
        holds_area = self.pdf(median + distances) * np.abs(distances) > _NEGLIGIBLE_AREA
        holds_area = np.minimum.accumulate(holds_area, axis=1)  # far out, a pdf may be nonsense
        tails = median + np.append(distances[:, 0], 4 * distances[holds_area])
        caps = [end for a, b, _ in self._caps for end in (a, b)]
        cuts = np.concatenate([quantiles, tails, caps]).clip(low, high)
        self.cuts = np.unique(cuts[np.isfinite(cuts)])  # where quadrature of p starts its panels
        self.lags = distances[:, :16].ravel() / 16  # the same for the structure function
        if not abs((area := self._integral(self.pdf)) - 1) < _AREA_ERROR:
            raise ValueError(
                f"The truth's pdf integrates to {area:.6g}, not 1. Either it is no continuous "
                "density, or it has a spike too narrow, or a tail too long, to integrate."
            )

    def _cap_pole(self, point: float, width: float) -> None:
        """If p grows as distance^−α towards the point, replace its tip by the average there."""
        # Only beside zero can floats come close enough to tell a pole from a narrow peak.
        nearest, near, far = self.pdf(point + width * np.array([0.01 if point else 1e-90, 1, 2]))
        if not nearest > near > 1.001 * far > 0:
            return
        alpha = math.log2(near / far)
        a, b = sorted([point, point + width])
        mass = float(self._distribution.cdf(b) - self._distribution.cdf(a))
        self._caps.append((a, b, mass / (b - a)))
        excess = alpha**2 / (1 - 2 * alpha) if round(alpha, 3) < 1 / 2 else math.inf
        self.pole_roughness += mass**2 / (b - a) * excess

    def pdf(self, z: Array) -> Array:
        with np.errstate(all="ignore"):
            p: Array = np.nan_to_num(self._distribution.pdf(z), posinf=0)
        for a, b, height in self._caps:
            p = np.where((a <= z) & (z <= b), height, p)
        return p

    def _integral(self, f: Function, shift: float = 0) -> float:
        """∫f, where f is made of p(z) and p(z ± shift)."""
        cuts = np.add.outer(self.cuts, [-shift, 0, shift]).reshape(1, -1)
        return float(integrate(lambda z, _: f(z), cuts)[0])

    @cached_property
    def mesh(self) -> Array:
        """Cuts between which a fixed rule integrates p²."""
        return adaptive_mesh(lambda z: self.pdf(z) ** 2, self.cuts, rtol=1e-11)

    @cached_property
    def roughness(self) -> float:
        """R(p) = ∫p²."""
        if math.isinf(self.pole_roughness):
            raise ValueError(
                "The truth rises so steeply to a pole that ∫p² is infinite, and so is every "
                "integrated squared error. theory.mean and theory.variance still apply."
            )
        return self._integral(lambda z: self.pdf(z) ** 2) + self.pole_roughness

    def structure_function(self, t: Array) -> Array:
        """D(t) = ½∫(p(z + t) − p(z))² dz = R(p) − ∫p(z)p(z + t) dz: overlap lost to a shift."""
        spline = self._log_structure
        log_t = np.log(np.maximum(np.abs(t), np.finfo(float).tiny))
        power_law = np.minimum(log_t - spline.x[0], 0) * spline(spline.x[0], 1)  # below the table
        log_d = spline(log_t.clip(spline.x[0], spline.x[-1])) + power_law
        return np.asarray(np.exp(log_d) + self.pole_roughness)

    @cached_property
    def _log_structure(self) -> scipy.interpolate.CubicSpline:
        """A spline of log D against log t, with more knots wherever it predicts badly."""

        def exact(log_t: Array) -> Array:
            t = np.exp(log_t)

            def integrand(z: Array, row: Indices) -> Array:
                p, moved = self.pdf(z), self.pdf(z + t[row])
                # Both integrate to D; the first keeps its digits for small t, the second for large.
                return np.where(t[row] < self.spread, (p - moved) ** 2 / 2, p * (p - moved))

            cuts = np.hstack([np.tile(self.cuts, (len(t), 1)), self.cuts - t[:, None]])
            return np.log(integrate(integrand, cuts))

        # Below these lags D is a power of t, and above them it is constant.
        knots = np.log(np.geomspace(1e3 * self._finest, 1e8 * self.spread, 65))
        values = in_blocks(exact, knots, cost=len(self.cuts))
        doubtful = np.ones(len(knots), dtype=bool)
        for _ in range(_SPLINE_ROUNDS):
            middles = ((knots[1:] + knots[:-1]) / 2)[doubtful[1:] | doubtful[:-1]]
            found = in_blocks(exact, middles, cost=len(self.cuts))
            errors = np.abs(scipy.interpolate.CubicSpline(knots, values)(middles) - found)
            knots, order = np.unique(np.append(knots, middles), return_index=True)
            values = np.append(values, found)[order]
            doubtful = np.isin(knots, middles[errors > _SETTLED])
        return scipy.interpolate.CubicSpline(knots, values)

    @cached_property
    def curvature(self) -> float:
        """R(p″), as the limit of ever finer second differences; infinite if they keep growing."""
        p, t, limit = self.pdf, self.spread / 2, math.inf
        sums: list[float] = []
        while t > 10 * self._finest and not self._caps:
            squares = self._integral(lambda z: (p(z + t) - 2 * p(z) + p(z - t)) ** 2, t)  # noqa: B023
            sums.append(squares / t**4)
            if len(sums) >= 3:  # Aitken's extrapolation: the steps are close to a geometric series
                before, last = np.diff(sums[-3:]).tolist()
                ratio, previous = last / before, limit
                limit = sums[-1] + last * ratio / (1 - ratio) if ratio < _DIVERGENT else math.inf
                rounding_is_near = squares < _ROUNDING_NEAR * self.roughness
                if rounding_is_near or abs(limit - previous) < _SETTLED * sums[-1]:
                    break
            t /= 2
        return limit


def _resolution(length: float, point: float) -> float:
    """A distance that is negligible beside the length, yet well resolved by floats at the point."""
    return float(max(1e-9 * length, 1e-11 * abs(point)))


class _Normal(Shape):
    """The standard normal, for which there are closed forms."""

    def __init__(self) -> None:
        self.cuts = self.lags = np.arange(-9.0, 10, 3)
        self.mesh = np.arange(-8.0, 9, 2)

    def pdf(self, z: Array) -> Array:
        return np.asarray(gaussian(z))


NORMAL = _Normal()


@dataclass(frozen=True, eq=False)
class Truth:
    """p(x) = Σⱼ wⱼ shape((x − locⱼ)/scaleⱼ)/scaleⱼ. Only the normal comes in several copies."""

    shape: Shape
    weights: Array
    locs: Array
    scales: Array

    def total(
        self, term: Callable[[Array, Array], Array], x: Array | float, h: Array | float = 0.0
    ) -> Array:
        """Σⱼ wⱼ term(z, h)/scaleⱼ, with x and h given to `term` in the units of copy j."""

        def block(x: Array, h: Array) -> Array:
            terms = term((x[:, None] - self.locs) / self.scales, h[:, None] / self.scales)
            return terms @ (self.weights / self.scales)

        return in_blocks(block, x, h, cost=len(self.weights))

    @cached_property
    def differences(self) -> Truth:
        """Where X − X′ lies, for each pair of copies. For normal copies this is its density."""
        i, j = np.triu_indices(len(self.weights))
        weights = np.where(i == j, 1, 2) * self.weights[i] * self.weights[j]
        scales = np.hypot(self.scales[i], self.scales[j]) if self.shape is NORMAL else self.scales
        return Truth(self.shape, weights, self.locs[i] - self.locs[j], scales)

    @cached_property
    def roughness(self) -> float:
        """R(p) = ∫p², which is also the density of X − X′ at zero."""
        if self.shape is NORMAL:
            return float(self.differences.total(lambda z, _: NORMAL.pdf(z), 0.0))
        return self.shape.roughness / float(self.scales[0])

    def curvature_times_h4(self, h: Array) -> Array:
        """h⁴R(p″). In extreme units either factor alone would overflow."""
        if self.shape is NORMAL:  # R(p″) is the fourth derivative at zero of the density of X − X′
            return self.differences.total(
                lambda z, h: h**4 * (z**4 - 6 * z**2 + 3) * NORMAL.pdf(z), 0.0, h
            )
        if math.isinf(self.shape.curvature):
            raise ValueError(
                "The truth has a jump, a corner or a pole, so R(p″) is infinite and there is no "
                "AMISE. Use mise, which is exact."
            )
        return self.total(lambda _, h: h**4 * self.shape.curvature, 0.0, h)


def read_truth(truth: Distribution) -> Truth:
    """A NormalMixture, a continuous SciPy distribution, or anything with pdf, cdf and ppf."""
    if isinstance(truth, NormalMixture):
        return Truth(NORMAL, truth.weights, truth.means, truth.sds)
    methods = set(dir(truth))
    if not (methods >= {"pdf", "cdf"} and methods & {"ppf", "icdf"}):
        raise TypeError(
            "truth must be a continuous distribution in one dimension, with pdf, cdf and ppf, such "
            f"as kl.marron_wand(6) or scipy.stats.gamma(3); not a {type(truth).__name__}."
        )
    if getattr(truth, "shapes", None):
        raise TypeError(f"Give the truth its parameters: {truth.name}({truth.shapes}).")
    family, given = truth, {"loc": 0.0, "scale": 1.0}
    if isinstance(getattr(truth, "dist", None), scipy.stats.rv_continuous):
        family = truth.dist
        names = [*(family.shapes or "").replace(",", " ").split(), "loc", "scale"]
        given |= dict(zip(names, truth.args, strict=False)) | truth.kwds
        # Freezing copies the family. Going back to the original lets equal shapes share their work.
        if type(original := getattr(scipy.stats, family.name, None)) is type(family):
            family = original
    if any(np.size(value) != 1 for value in given.values()):
        raise ValueError("truth must be one distribution: give each parameter as a single number.")
    parameters = {name: as_numbers(value, name).item() for name, value in given.items()}
    loc, scale = parameters.pop("loc"), parameters.pop("scale")
    if not (math.isfinite(loc) and 0 < scale < math.inf):
        raise ValueError("The truth's loc must be finite, and its scale positive and finite.")
    return Truth(_shape(family, **parameters), np.ones(1), np.array([loc]), np.array([scale]))


@lru_cache(maxsize=64)
def _shape(family: Distribution, /, **parameters: float) -> Shape:
    if family is scipy.stats.norm:
        return NORMAL
    return Shape(family(**parameters) if isinstance(family, scipy.stats.rv_continuous) else family)
