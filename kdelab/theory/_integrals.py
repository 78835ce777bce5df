"""The integrals in which a window meets a truth. Normal meets normal in closed form."""

import math
from collections.abc import Callable

import numpy as np

from .._blocks import blocks, in_blocks
from .._quadrature import adaptive_mesh, integrate
from .._types import Array
from ..parzen import Parzen
from ..windows import Window, gaussian
from ._shapes import NORMAL, Truth

_ROUNDING = 1e-17  # of a standard shape's density: nothing smaller survives a subtraction
_FEW_SAMPLES = 256  # up to here, the closed form's N² terms are quicker than integrating
_MOST_CORNERS = 2**14  # among more samples no single corner matters
_CELLS_FOR_CORNERS = 256  # in a bump's width: a lattice this fine then stands in for them
_POINTS_AT_ONCE = 2**20  # enough for the estimate to choose its fast sums
# Gauss's rule keeps clear of a panel's ends, where rounding blurs the place of a jump.
_NODES, _WEIGHTS = np.polynomial.legendre.leggauss(8)


def blurred(p: Truth, x: Array, h: Array | float, phi: Window, power: int = 1) -> Array:
    """∫φ(u)^power p(x − hu) du."""
    if p.shape is NORMAL and phi.smooth:  # φ² is a narrower normal, of area R(φ)
        area = phi.roughness if power == 2 else 1
        return area * p.total(lambda z, h: _widened(z, h / math.sqrt(power)), x, h)

    def integrand(u: Array, z: Array, h: Array) -> Array:
        return np.asarray(phi(u) ** power * p.shape.pdf(z - h * u))

    return p.total(lambda z, h: _over_window(integrand, _cuts(phi), p.shape.cuts, z, h), x, h)


def overlap_lost(p: Truth, h: Array, phi: Window, times: int) -> Array:
    """R(p) − ∫qp, where q is the truth blurred once (by φ) or twice (by φ̄)."""
    pairs, shape = p.differences, p.shape
    if shape is NORMAL and phi.smooth:
        return pairs.total(lambda z, h: shape.pdf(z) - _widened(z, h * math.sqrt(times)), 0.0, h)
    window, cuts = phi if times == 1 else phi.convolved, times * _cuts(phi)

    def integrand(u: Array, z: Array, h: Array) -> Array:
        if shape is NORMAL:
            return np.asarray(window(u) * (shape.pdf(z) - shape.pdf(z - h * u)))
        return np.asarray(window(u) * shape.structure_function(h * u))

    return pairs.total(lambda z, h: _over_window(integrand, cuts, shape.lags, z, h), 0.0, h)


def squared_distance(est: Parzen, p: Truth) -> float:
    """∫(p̂ − p)²."""
    x, w, h, phi = est.data, est._sample.masses, float(est.h), est.window
    roughness = p.roughness  # refuses a truth whose square has no integral
    if p.shape is NORMAL and phi.smooth and est.bounds is None and est.n <= _FEW_SAMPLES:
        squared = w @ phi.convolved(np.subtract.outer(x, x) / h) @ w / h
        return max(float(squared - 2 * w @ blurred(p, x, h, phi) + roughness), 0.0)

    origin = p.locs[0]  # measured from here, a large offset costs no digits
    centred = Truth(p.shape, p.weights, p.locs - origin, p.scales)
    mesh = centred.locs + np.outer(p.shape.mesh, p.scales)
    cuts = np.union1d(mesh, _estimate_cuts(est) - origin)
    starts, radii = cuts[:-1], np.diff(cuts) / 2
    area = p.shape.pole_roughness / p.scales[0]
    for panels in blocks(len(starts), len(_NODES), _POINTS_AT_ONCE):
        t = starts[panels, None] + np.outer(radii[panels], 1 + _NODES)
        error = est.pdf(origin + t) - centred.total(lambda z, _: p.shape.pdf(z), t)
        area += radii[panels] @ error**2 @ _WEIGHTS
    return float(area)


def _widened(z: Array, h: Array) -> Array:
    """The standard normal density, blurred by a Gaussian window of bandwidth h."""
    sd = np.hypot(1, h)
    return np.asarray(gaussian(z / sd) / sd)


def _over_window(
    f: Callable[[Array, Array, Array], Array], u_cuts: Array, z_cuts: Array, z: Array, h: Array
) -> Array:
    """∫f(u, z, h) du, in panels that end wherever u or z − hu is at one of its cuts."""

    def block(z: Array, h: Array) -> Array:
        moved = ((z[:, None] - z_cuts) / h[:, None]).clip(u_cuts[0], u_cuts[-1])
        cuts = np.hstack([np.tile(u_cuts, (len(z), 1)), moved])
        return integrate(lambda u, row: f(u, z[row], h[row]), cuts, atol=_ROUNDING)

    return in_blocks(block, z, h, cost=len(u_cuts) + len(z_cuts))


def _estimate_cuts(est: Parzen) -> Array:
    """Points between which an estimate is smooth. Their number grows no faster than N."""
    x, h, phi, domain = np.unique(est.data), float(est.h), est.window, est._sample.domain
    middle, step = x[len(x) // 2], 2.0 ** math.floor(math.log2(phi.spread))

    def around(step: float, offsets: Array) -> Array:
        """Offsets, in units of h, from the occupied cells of a lattice."""
        cells = np.unique(np.round((x - middle) / (step * h)))
        return np.asarray(middle + h * np.unique(np.add.outer(step * cells, offsets)))

    if len(x) <= _MOST_CORNERS:
        corners = np.add.outer(x, h * _corners(phi))
    else:
        corners = around(step / _CELLS_FOR_CORNERS, _corners(phi))
    return np.append(domain.fold(np.append(around(step, _cuts(phi)), corners)), domain.walls)


def _cuts(phi: Window) -> Array:
    """Zero, the ends of the window, and cuts between them that halve towards its middle."""
    halvings = max(0, math.floor(math.log2(phi.reach / phi.spread)))
    steps = phi.reach / 2.0 ** np.arange(halvings + 1)
    return np.unique(np.concatenate([-steps, [0], steps]).clip(*phi.support))


def _corners(phi: Window) -> Array:
    """Where the window may jump or turn sharply."""
    if phi.smooth:
        return np.empty(0)
    hidden = np.setdiff1d(adaptive_mesh(phi, _cuts(phi), rtol=1e-6), _cuts(phi))
    return np.unique([0.0, *hidden, *(end for end in phi.support if math.isfinite(end))])
